#pragma once

#include <vector>

#include "media/sources/ending.hpp"
#include "media/sources/feed.hpp"
#include "media/sources/packet_clock.hpp"

namespace flowtrack::media {

/// A container's video packets, on a clock that never jumps back. Sound goes to the context.
class Demuxer {
 public:
  Demuxer(const Location& location, SourceContext& context);

  /// Null at the end, once stopped, and when a camera or stream is lost.
  PacketPtr read();

  [[nodiscard]] bool can_seek() const;
  /// To a keyframe safely before `pts`, if the container has an index. Returns whether it did.
  bool seek_before(std::int64_t pts);
  void read_audio_until(std::int64_t pts);

  [[nodiscard]] SourceInfo describe() const;
  [[nodiscard]] const Container& container() const { return container_; }

 private:
  struct Lane {
    int audio_index = -1;
    PacketClock clock;
  };

  int read_any(AVPacket& packet);
  PacketPtr read_next();
  void keep_clock(AVPacket& packet, Lane& lane);
  void judge_ending(int code);

  SourceContext& context_;
  Container container_;
  bool live_;
  std::vector<Lane> lanes_;
  std::int64_t latest_offset_ = 0;
  Reach reach_;
  bool ended_ = false;
  std::optional<Feed> feed_;
};

/// The frames of a file that are shown from the timestamp `from` up to `to`, without decoding them.
std::int64_t count_frames(const Location& file, std::int64_t from, std::int64_t to);

}  // namespace flowtrack::media
