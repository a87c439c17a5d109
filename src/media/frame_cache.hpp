#pragma once

#include <map>

#include "media/input.hpp"

namespace flowtrack::media {

/// An input's frames in any order, each as a forward read gives it.
///
/// A frame's time and pixels depend on the frames before it, and no container promises that a seek
/// gives the same. So one reader goes only forward, and notes each frame's time and a hash of its
/// pixels. A second one seeks, and is believed only where it agrees.
class FrameCache {
 public:
  /// It decodes in software. Once `stop` is requested, there are no more frames.
  FrameCache(Location location, InputOptions options, std::size_t budget_bytes,
             const Stop* stop = nullptr);

  /// Returns false if there is no such frame. `frame` gets no sound.
  bool read(std::int64_t number, InputFrame& frame);
  std::int64_t size() { return scout(INT64_MAX, INT64_MAX); }
  /// Reads on until `count` frames are known, keeping those that lead up to `wanted`. Returns how
  /// many are known.
  std::int64_t scout(std::int64_t count, std::int64_t wanted);

  /// The reader that goes forward.
  [[nodiscard]] const Input& input() const { return scout_; }

 private:
  struct Record {
    std::size_t hash = 0;
    double time = 0;
    std::int64_t ticks = 0;
    std::int64_t length = 0;
  };

  void revisit(std::int64_t first, std::int64_t last);
  bool reread(std::int64_t from, std::int64_t first, std::int64_t last);
  void keep(const InputFrame& frame, std::int64_t number, std::int64_t wanted);

  Location location_;
  InputOptions options_;
  Stop stop_;
  Input scout_{location_, options_, stop_};
  std::int64_t capacity_;  ///< in frames
  std::vector<Record> records_;
  std::vector<Bookmark> bookmarks_;  ///< after every few frames
  std::map<std::int64_t, InputFrame> kept_;
  std::int64_t last_wanted_ = 0;

  std::optional<Input> rereader_;
  std::int64_t next_reread_ = 0;
  bool has_skipped_ = false;
};

}  // namespace flowtrack::media
