// Going from NVDEC to software in mid-file.
#pragma once

#include "media/sources/source.hpp"

namespace flowtrack::media {

/// For SourceInfo::decoder.
inline std::string software_because(std::string_view reason) {
  return fmt::format("software, because {}", reason);
}

/// The frames of `nvdec` until it throws an Error, and the rest of the file's from software.
std::unique_ptr<Source> with_software_fallback(std::unique_ptr<Source> nvdec,
                                               const Location& location, SourceContext& context);

}  // namespace flowtrack::media
