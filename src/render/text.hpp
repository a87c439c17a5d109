#pragma once

#include <span>
#include <string>

#include "flowtrack/frame.hpp"

namespace flowtrack {

enum class Corner : std::uint8_t { top_left, bottom_left };

/// Writes lines of ASCII on a darkened box in a corner of a YUV host picture, sized to the picture.
void draw_text(const Frame& canvas, std::span<const std::string> lines, Corner corner);

}  // namespace flowtrack
