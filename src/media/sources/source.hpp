// Decoded frames as the input holds them.
#pragma once

#include <deque>
#include <mutex>

#include "media/damage.hpp"
#include "media/description.hpp"
#include "media/input.hpp"

namespace flowtrack::media {

/// What an Input shares with its sources, some of which have threads.
struct SourceContext {
  const InputOptions& options;
  const Stop& stop;
  bool is_one_image = false;
  Damage damage{};
  std::atomic<std::int64_t> skipped = 0;
  std::atomic<bool> timed_out = false;  ///< a stream has fallen silent, or was stopped
  bool seeks_anywhere = false;          ///< even in a container where that is not exact
  std::mutex audio_mutex{};
  std::deque<PacketPtr> audio{};  ///< in the order read
};

struct Decoded {
  FramePtr frame;  ///< null at the end. Its `pts` may be missing or out of order
  Clock::time_point captured = Clock::now();
  bool after_gap = false;
  bool on_gpu = false;
  int damage_so_far = 0;         ///< signs of it, however far the Input then looks ahead
  std::optional<Origin> origin;  ///< if the source numbers its frames
};

struct SourceInfo {
  Description description;
  std::string decoder = "software";
  std::optional<double> seconds;
  double fps = 0;  ///< at which the frames were taken, if it says so and that is not their pace
  bool live = false;
  /// Of a live stream: when a frame stamped 0 would have come, in seconds on the Clock.
  std::optional<double> epoch;
  /// Of one that may yet be a file on a slow server: a hash of how it starts. Otherwise 0.
  std::size_t opening = 0;
};

class Source {
 public:
  virtual ~Source() = default;

  virtual Decoded next() = 0;
  /// May leave out frames before `pts`, to save decoding them. It never repeats one. Returns
  /// whether it did.
  virtual bool skip_towards(std::int64_t /*pts*/) { return false; }
  /// Reads on, without decoding, until the sound has reached `pts`.
  virtual void read_audio_until(std::int64_t /*pts*/) {}

  SourceInfo info;
};

/// `fps` as a fraction, 30 for 0.
AVRational frame_rate_from(double fps);

std::unique_ptr<Source> open_source(const Location& location, SourceContext& context);

std::unique_ptr<Source> open_software(const Location& location, SourceContext& context);
std::unique_ptr<Source> open_images(const Location& location, SourceContext& context);
std::unique_ptr<Source> open_demo(SourceContext& context);
std::unique_ptr<Source> open_stream(const Location& location, SourceContext& context);
/// As the options choose; `automatic` goes on in software from wherever NVDEC has trouble.
std::unique_ptr<Source> open_container(const Location& location, SourceContext& context);

}  // namespace flowtrack::media
