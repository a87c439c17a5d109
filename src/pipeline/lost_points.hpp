#pragma once

#include <map>
#include <string>

#include "formats/marks.hpp"

namespace flowtrack {

/// Keeps note of the user's points that are lost, and have not come back.
class LostPoints {
 public:
  explicit LostPoints(const RunOptions& options);

  void note(const TrackedFrame& frame);

  /// Lines that say which were lost, when and why, and what to do. Empty if none was.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  struct Loss {
    std::int64_t frame = 0;
    EventKind reason = EventKind::left;
  };

  Names names_;
  std::int64_t first_detected_id_;  ///< the user's points have the ids below it
  bool is_from_file_;
  std::map<std::int64_t, Loss> losses_;  ///< by id
};

}  // namespace flowtrack
