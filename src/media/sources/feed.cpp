#include "media/sources/feed.hpp"

#include <utility>

#include "core/text.hpp"

namespace flowtrack::media {
namespace {

constexpr AVRational kArrivalTicks{1, 90000};
/// Long enough to see a pace, and short enough not to be felt at the start.
constexpr double kGlance = 0.2;

bool has_scheme(const Container& container, std::string_view start) {
  return lower_case(container.location().address).starts_with(start);
}

}  // namespace

Feed::Feed(const Container& container, std::function<PacketPtr()> receive)
    : container_{container}, receive_{std::move(receive)}, stamped_{container.has_timestamps()} {
  if (has_scheme(container, "http") || has_scheme(container, "tcp")) {
    live_ = !comes_like_a_file();
  } else {
    read_up_to_the_present();
  }
  if (backlog_.empty()) return;
  // A camera that shows a still picture may well start with the same JPEG again.
  if (has_scheme(container, "http") && !container.is_format("mpjpeg")) {
    const AVPacket& first = *backlog_.front().packet;
    opening_ = std::hash<std::string_view>{}({reinterpret_cast<const char*>(first.data),
                                              static_cast<std::size_t>(first.size)}) ^
               static_cast<std::size_t>(first.dts);
  }
  if (!live_) return;
  if (!stamped_) {
    arrivals_.emplace();
    for (const Arrival& arrival : backlog_) arrivals_->add(arrival.seconds);
    time_by_arrival();
  }
  const double tick = av_q2d(stamped_ ? container.video().time_base : kArrivalTicks);
  for (const auto& [packet, seconds] : backlog_) {
    if (packet->dts == AV_NOPTS_VALUE) continue;
    const double lag = stamped_ ? seconds - static_cast<double>(packet->dts) * tick : 0;
    least_lag_ = std::min(lag, least_lag_.value_or(lag));
  }
}

bool Feed::receive() {
  PacketPtr packet = receive_();
  if (!packet) return false;
  backlog_.push_back({std::move(packet), seconds_since(container_.opened())});
  if (arrivals_) arrivals_->add(backlog_.back().seconds);
  return true;
}

/// A live server may start with a burst too, but soon has nothing more than the present to send.
bool Feed::comes_like_a_file() {
  constexpr double kLeastSpeed = 2;
  constexpr double kLongestBurst = 60;
  constexpr std::size_t kLargestBurst = 64 << 20;
  constexpr double kFastestCamera = 1 / 250.0;
  double played = 0;
  std::size_t bytes = 0;
  double glance_end = seconds_since(container_.opened()) + kGlance;
  std::pair<double, double> glance_start{};  // on the wall's clock and the stream's
  for (std::int64_t last = AV_NOPTS_VALUE; receive();) {
    const auto& [packet, now] = backlog_.back();
    const std::int64_t before = std::exchange(last, packet->dts);
    played +=
        stamped_ && before != AV_NOPTS_VALUE && last != AV_NOPTS_VALUE
            ? std::clamp(static_cast<double>(last - before) * av_q2d(container_.video().time_base),
                         0.0, 1.0)
            : kFastestCamera;
    bytes += packet->size;
    if (now > glance_end) {
      if (played - glance_start.second < kLeastSpeed * (now - glance_start.first)) return false;
      glance_start = {now, played};
      glance_end = now + kGlance;
    }
    if (played > kLongestBurst || bytes > kLargestBurst) return true;
  }
  const double took = seconds_since(container_.opened());
  return !container_.has_timed_out() && (took < kGlance || played > kLeastSpeed * took);
}

/// What came while FFmpeg was probing is read at once; the first packet to wait for is fresh.
void Feed::read_up_to_the_present() {
  constexpr double kWaited = 0.005;
  const Clock::time_point start = Clock::now();
  while (receive() && seconds_since(start) < kGlance &&
         (backlog_.size() < 2 || backlog_.back().seconds - backlog_.end()[-2].seconds < kWaited)) {
  }
}

/// Receives until the backlog's first packet has its time, or there are no more.
void Feed::time_by_arrival() {
  for (bool more = true;;) {
    while (const auto time = arrivals_->take()) {
      AVPacket& packet = *backlog_[timed_++].packet;
      packet.dts = std::llround(*time / av_q2d(kArrivalTicks));
      packet.pts = AV_NOPTS_VALUE;  // frames may be shown in another order than they come in
      packet.duration = std::llround(arrivals_->period() / av_q2d(kArrivalTicks));
    }
    if (timed_ > 0 || !more) return;
    more = receive();
    if (!more) arrivals_->finish();
  }
}

PacketPtr Feed::read() {
  if (arrivals_) time_by_arrival();
  if (backlog_.empty()) return arrivals_ ? nullptr : receive_();
  PacketPtr packet = std::move(backlog_.front().packet);
  backlog_.pop_front();
  if (arrivals_) --timed_;
  return packet;
}

void Feed::describe(SourceInfo& info) const {
  if (least_lag_) info.epoch = seconds_between({}, container_.opened()) + *least_lag_;
  info.opening = opening_;
  if (!arrivals_) return;
  info.description.time_base = kArrivalTicks;
  info.description.frame_rate = av_d2q(1 / arrivals_->period(), 1001);
}

}  // namespace flowtrack::media
