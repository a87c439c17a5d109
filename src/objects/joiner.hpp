// Making one course of a point's or an object's two: followed forward, and followed backward.
#pragma once

#include <map>
#include <span>

#include "flowtrack/tracker.hpp"

namespace flowtrack {

/// What following a Track or a TrackedObject backward says of it in one frame.
template <class Row>
struct Lead {
  Row row;
  float doubt = 0;      ///< that has grown since the mark that it comes from
  int frames_lost = 0;  ///< 0 while it is visible
  bool is_marked = false;
  EventKind loss = EventKind::unmatched;  ///< why it is not visible
};

/// It grows most where a course may go astray: while it is lost, or fits badly.
inline float doubt_of(float quality) { return 1.02F - quality; }

template <class Row>
class Joiner {
 public:
  /// Two courses agree within `tolerance` pixels, or a quarter of an object's diagonal.
  explicit Joiner(float tolerance) : tolerance_{tolerance} {}

  /// Mends the next frame's forward `rows`, and any `events`, by its leads, which are in order of
  /// id. Rows that have no lead stay as they are.
  void join(std::vector<Row>& rows, std::span<const Lead<Row>> leads, double interval,
            std::vector<Event>& events);

 private:
  struct Course {
    std::optional<Vec2> position;  ///< in the frame before, if it was visible
    bool is_born = false;
    int frames_since_mark = -1;  ///< negative before the first
    float doubt = 0;             ///< of the forward course
    bool is_confirmed = false;   ///< the backward one has come home to the mark before
  };

  std::optional<Row> choose(Course& course, const Row* forward, const Lead<Row>& lead) const;

  float tolerance_;
  std::map<std::int64_t, Course> courses_;
};

}  // namespace flowtrack
