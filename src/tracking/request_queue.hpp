#pragma once

#include <deque>
#include <span>
#include <vector>

#include "flowtrack/options.hpp"
#include "kernels/points/state.hpp"

namespace flowtrack {

/// What the caller asks of one frame.
struct Requests {
  std::vector<kernels::Request> points;  ///< in order of id, one for each
  std::int64_t first_free_id = 0;
  bool restart = false;
};

/// Gathers the caller's requests, and counts the rows that the caller's points need.
///
/// Which of them end in a frame is known only when it is collected. So the count is of all that the
/// last collected frame had, and all that were placed since.
class RequestQueue {
 public:
  explicit RequestQueue(const TrackerOptions& options);

  void push(const kernels::Request& request);
  void restart() { next_.restart = true; }

  /// Orders the requests for a frame of this size, and returns the rows that it may need. If some
  /// cannot be served, it forgets those alone and throws UsageError.
  int prepare(int width, int height);
  /// Hands the prepared requests over to a frame that is now in flight.
  Requests take();
  /// The oldest frame in flight has ended with this table.
  void collected(std::span<const kernels::Point> table);

 private:
  /// Negative for each point that the tracker is yet to number.
  using Ids = std::vector<std::int64_t>;

  void refuse_outside(int width, int height);
  [[nodiscard]] Ids ids_with_rows() const;

  int limit_;
  Requests next_;
  Ids collected_;
  std::deque<Ids> in_flight_;  ///< by frame, those that it placed
};

}  // namespace flowtrack
