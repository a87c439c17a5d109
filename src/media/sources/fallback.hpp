// Going from NVDEC to software in mid-file.
#pragma once

#include "media/sources/source.hpp"

namespace flowtrack::media {

/// For SourceInfo::decoder.
inline std::string software_because(std::string_view reason) {
  return fmt::format("software, because {}", reason);
}

/// Opens NVDEC again, at a keyframe before `pts`. Throws an Error if it cannot.
using OpenNear = std::function<std::unique_ptr<Source>(std::int64_t pts)>;

/// The frames of `nvdec` until it throws an Error, and the rest of the file's from software. It
/// skips only if it is given a way.
std::unique_ptr<Source> with_software_fallback(std::unique_ptr<Source> nvdec,
                                               const Location& location, SourceContext& context,
                                               OpenNear open_near = {});

}  // namespace flowtrack::media
