#include "media/sources/packet_clock.hpp"

#include <cstdlib>

namespace flowtrack::media {
namespace {

constexpr std::int64_t kSecond = 1'000'000;
constexpr std::int64_t kLeeway = kSecond / 4;
constexpr std::int64_t kLongestGap = 3600 * kSecond;
constexpr int kMostWildPackets = 4;

}  // namespace

std::int64_t PacketClock::advance(std::int64_t time, std::int64_t length, bool may_jump,
                                  std::int64_t& latest_offset) {
  if (may_jump && end_ && std::abs(time + offset_ - *end_) > kLeeway) jump(time, latest_offset);
  end_ = time + offset_ + length;
  if (detour_) {
    detour_->length += length;
    if (++detour_->packets > kMostWildPackets) detour_.reset();
  }
  return offset_;
}

void PacketClock::jump(std::int64_t time, std::int64_t& latest_offset) {
  if (detour_ && std::abs(time + detour_->offset - detour_->start - detour_->length) <= kLeeway) {
    offset_ = latest_offset = detour_->offset;
    detour_.reset();
    return;
  }
  if (!detour_) detour_ = Detour{offset_, *end_};
  const std::int64_t step = time + offset_ - *end_;
  if (step > 0 && step <= kLongestGap) return;
  // Taking the offset of the stream that jumped first keeps sound and picture in step.
  const bool same_jump = std::abs(time + latest_offset - *end_) < kLeeway;
  offset_ = latest_offset = same_jump ? latest_offset : offset_ - step;
}

}  // namespace flowtrack::media
