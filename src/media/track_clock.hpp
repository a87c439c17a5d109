#pragma once

#include <optional>

namespace flowtrack::media {

/// Turns frames' timestamps into the times that tracks and velocities go by. All are in seconds.
class TrackClock {
 public:
  struct Rates {
    double tick = 0;    ///< of the timestamps
    double period = 0;  ///< of the frames, as the input states it
    double fps = 0;     ///< that sets the clock whatever the timestamps say, unless it is 0
  };

  explicit TrackClock(const Rates& rates) : rates_{rates} {}

  /// What may have been lost since the frame before.
  enum class Loss : unsigned char { none, frames, time };

  /// `stamp` counts from the first frame's, and increases.
  double advance(double stamp, Loss loss = Loss::none);

 private:
  [[nodiscard]] double unrounded(double stamp) const;

  Rates rates_;
  std::optional<double> last_stamp_;
  double time_ = 0;
  double frames_ = 0;  ///< passed so far, with those that were lost
  double pauses_ = 0;
  bool in_milliseconds_ = true;
};

}  // namespace flowtrack::media
