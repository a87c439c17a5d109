#pragma once

#include "formats/marks.hpp"

namespace flowtrack {

/// Keeps note of the frames in which each object has no row.
class LostObjects {
 public:
  explicit LostObjects(const RunOptions& options);

  void note(const TrackedFrame& frame);
  void forget(std::int64_t id) { objects_.erase(id); }

  /// Lines that say which were lost for good, or may show through a blur, and what to do.
  [[nodiscard]] std::vector<std::string> warnings() const;
  [[nodiscard]] std::int64_t seen() const { return seen_; }

 private:
  struct Sightings {
    std::int64_t first = -1;  ///< until it has been seen
    std::int64_t last = -1;
    Corners corners{};
    std::vector<std::string> risky_gaps;
  };

  Names names_;
  Direction direction_;
  bool blurs_;
  std::int64_t last_frame_ = 0;
  std::int64_t seen_ = 0;
  std::map<std::int64_t, Sightings> objects_;
};

}  // namespace flowtrack
