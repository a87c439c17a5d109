// Telling a file that was cut off from one that ended.
//
// A cut between packets, or in a codec without checks, gives FFmpeg no error. It shows only against
// what the container promised, or in how its last bytes are framed.
#pragma once

#include "media/sources/container.hpp"

namespace flowtrack::media {

/// How far a container's packets went.
struct Reach {
  std::int64_t video_end = 0;    ///< in microseconds
  std::int64_t last_packet = 0;  ///< the byte at which the last video packet starts,
  std::int64_t data_end = 0;     ///< and the one after it
};

/// For a container that has been read to its end.
bool ends_early(const Container& container, const Reach& reach);

}  // namespace flowtrack::media
