// What ImageJ, OME-TIFF and tifffile say of a stack, in its first page's description.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace flowtrack::media {

struct StackLayout {
  std::int64_t pages_per_frame = 1;  ///< its channels and depths, which follow each other
  double fps = 0;                    ///< at which it was taken; 0 if it doesn't say
};

/// Throws, naming `name`, if a moment's pages do not follow each other.
StackLayout stack_layout(std::string_view description, const std::string& name);

/// How many pages ImageJ says there are; 0 if it is not ImageJ's.
std::int64_t imagej_pages(std::string_view description);

/// The same for a stack that Python's tifffile wrote with `truncate`.
std::int64_t tifffile_pages(std::string_view description);

}  // namespace flowtrack::media
