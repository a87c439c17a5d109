// Where points really are. docs/formats.md describes the file.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "flowtrack/frame.hpp"

namespace flowtrack {

/// By frame, for those in which it is known: its position, or nothing if it is hidden.
using TrueTrack = std::map<std::int64_t, std::optional<Vec2>>;

/// The tracks in order of id, each from the first frame that shows it. Those that are never visible
/// are left out. Throws an Error that names the line and the cause.
std::vector<TrueTrack> read_truth(const std::filesystem::path& file);

}  // namespace flowtrack
