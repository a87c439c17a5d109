// Any source of pictures, as upright 8-bit frames of one size with increasing times.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/stopwatch.hpp"
#include "device/picture.hpp"
#include "flowtrack/media_options.hpp"
#include "flowtrack/stop.hpp"
#include "media/handles.hpp"
#include "media/location.hpp"

namespace flowtrack::media {

/// What of each frame is kept.
enum class Content : std::uint8_t {
  picture,
  mask,     ///< whether it is black or transparent
  opacity,  ///< as a gray picture
};

struct InputOptions : ReadOptions, DecodeOptions {
  int threads = 0;
  /// Gives the GPU that may decode, or null. It is asked only when needed, as it may take a while.
  std::function<Device*()> gpu = [] { return nullptr; };
  bool wants_colour = true;
  bool wants_audio = false;
  Content content = Content::picture;
  std::filesystem::path mask;  ///< which is no frame, if it lies among images
};

struct InputFrame {
  /// `yuv420` or `nv12`; `gray` unless colour is wanted.
  Picture picture;
  /// Of deep input, where it differs from the picture's: the luma spread over all 8 bits.
  Picture luma;
  /// Where deep input has just got a new stretch: the luma with the one before.
  Picture luma_as_before;

  std::int64_t index = 0;
  std::optional<Origin> origin;  ///< if the source tells it; see Input::origin_of
  std::int64_t ticks = 0;        ///< time and length, in the time base of the Description
  std::int64_t length = 0;
  double position = 0;  ///< `ticks` in seconds: the pace of playing, which `time` need not be
  Clock::time_point captured;
  Clock::time_point decoded;
  bool may_drop = true;          ///< if the source is live and a newer frame has come
  bool after_gap = false;        ///< a stream was lost before it
  std::vector<PacketPtr> audio;  ///< `read` adds to it what plays up to this frame's end

  [[nodiscard]] const Frame& tracked() const { return (luma.empty() ? picture : luma).frame(); }
};

struct InputStatus {
  std::int64_t frames = 0;
  std::int64_t skipped = 0;  ///< not even decoded, to catch up with a live source
  int gaps = 0;
  int damage = 0;                   ///< signs of it
  std::int64_t damaged_frames = 0;  ///< reads during which there were new signs
  std::string first_damage;
  std::string decoder;  ///< which, and why
  double start = 0;     ///< of the first frame delivered, in seconds after the input's first
};

struct Description;
class Levels;

/// What it takes to go on after a frame, as if all before it had been read.
struct Bookmark {
  std::int64_t ticks = 0;
  std::shared_ptr<const Levels> levels;
};

class Input {
 public:
  /// Opens it and decodes its first frame. Throws if there is none, unless it was stopped first.
  Input(const Location& location, const InputOptions& options, const Stop& stop);
  ~Input();

  /// Returns false at the end, and once stopped.
  bool read(InputFrame& frame);
  /// After the frame last read.
  [[nodiscard]] Bookmark bookmark() const;
  /// Goes on after a later frame, by a seek if one can be had. That may land elsewhere or give
  /// other pixels, and frames' `index` and `time` no longer hold, so the caller must check what
  /// comes.
  void skip_past(const Bookmark& bookmark);
  /// The sound that follows the last frame. Once reading has ended, any thread may ask.
  const std::vector<PacketPtr>& finish_audio();
  /// For damage that shows only later. A live stream, which may always lose packets, has none.
  void note_damage(std::string_view sign);

  /// Any thread may ask.
  [[nodiscard]] Origin origin_of(const InputFrame& frame) const;
  /// The size, format and colour coding of every picture. Empty if it was stopped before the first.
  [[nodiscard]] const Frame& shape() const;
  [[nodiscard]] const Description& description() const;
  [[nodiscard]] double sample_aspect() const;
  /// Whether it has more than 8 bits a sample.
  [[nodiscard]] bool is_deep() const;
  /// Whether frames come whether or not they are read.
  [[nodiscard]] bool is_live() const;
  [[nodiscard]] std::optional<double> expected_seconds() const;
  [[nodiscard]] InputStatus status() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace flowtrack::media
