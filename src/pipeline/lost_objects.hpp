#pragma once

#include "formats/marks.hpp"

namespace flowtrack {

/// Keeps note of the frames in which each object has no row.
class LostObjects {
 public:
  explicit LostObjects(const RunOptions& options);

  void note(const TrackedFrame& frame);
  void forget(std::int64_t id) { forgotten_ += static_cast<std::int64_t>(objects_.erase(id)); }

  /// Lines that say which were lost for good, or may show through a blur, and what to do.
  [[nodiscard]] std::vector<std::string> warnings() const;
  [[nodiscard]] std::int64_t seen() const { return std::ssize(objects_) + forgotten_; }

 private:
  struct Sightings {
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::vector<std::string> long_gaps;
  };

  Names names_;
  Direction direction_;
  bool blurs_;
  std::int64_t last_frame_ = 0;
  std::int64_t forgotten_ = 0;
  std::map<std::int64_t, Sightings> objects_;
};

}  // namespace flowtrack
