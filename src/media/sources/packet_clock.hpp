#pragma once

#include <cstdint>
#include <optional>

namespace flowtrack::media {

/// One stream's decoding times, in microseconds, on a clock that goes on where the stream's own
/// starts again, as it does between recordings that were joined end to end.
class PacketClock {
 public:
  /// Returns what to add to the packet's times. The streams of a container that `may_jump` share
  /// `latest_offset`.
  std::int64_t advance(std::int64_t time, std::int64_t length, bool may_jump,
                       std::int64_t& latest_offset);

  /// Of the last packet, offset included.
  [[nodiscard]] std::optional<std::int64_t> end() const { return end_; }

 private:
  /// How things stood before a jump that may yet turn out to be a few wild stamps.
  struct Detour {
    std::int64_t offset = 0;
    std::int64_t start = 0;
    std::int64_t length = 0;  ///< of the packets since
    int packets = 0;
  };

  void jump(std::int64_t time, std::int64_t& latest_offset);

  std::optional<std::int64_t> end_;
  std::int64_t offset_ = 0;
  std::optional<Detour> detour_;
};

}  // namespace flowtrack::media
