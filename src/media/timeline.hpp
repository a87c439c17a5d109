#pragma once

#include "media/sources/source.hpp"

namespace flowtrack::media {

/// Gives a source's frames increasing timestamps and a length, changing as few as it can.
class Timeline {
 public:
  explicit Timeline(Source& source);

  /// The frame's `pts` and duration are in `time_base()`.
  Decoded next();

  bool skip_towards(std::int64_t ticks);
  [[nodiscard]] std::int64_t source_pts(std::int64_t ticks) const {
    return (ticks - offset_) / fineness_;
  }

  /// The source's, made fine enough to put a frame between two others.
  [[nodiscard]] AVRational time_base() const { return time_base_; }

 private:
  /// Stamps that are this close mean the same moment.
  [[nodiscard]] std::int64_t slack() const { return usual_step_ / 16; }
  void read_ahead();
  [[nodiscard]] bool outruns_its_arrival(const Decoded& decoded) const;
  void drop_wild_stamp();
  void sort_first_stamp();
  [[nodiscard]] std::int64_t repair(std::int64_t stamp);

  Source& source_;
  std::int64_t fineness_;
  AVRational time_base_;
  std::int64_t usual_step_;
  std::deque<Decoded> ahead_;
  std::optional<std::int64_t> last_;
  Clock::time_point last_captured_;
  std::int64_t offset_ = 0;
  bool has_clock_ = false;
  bool ended_ = false;
};

}  // namespace flowtrack::media
