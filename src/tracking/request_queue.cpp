#include "tracking/request_queue.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/option_table.hpp"

namespace flowtrack {
namespace {

using kernels::Request;

bool is_same_id(std::int64_t a, std::int64_t b) { return a == b && a >= 0; }

}  // namespace

RequestQueue::RequestQueue(const TrackerOptions& options)
    : limit_{options.max_added_points}, next_{.first_free_id = options.first_id} {}

void RequestQueue::push(const Request& request) {
  if (request.kind != Request::Kind::place_new && (request.id < 0 || request.id > kMaxId))
    fail<UsageError>("an id must be from 0 to {}, not {}", kMaxId, request.id);
  next_.points.push_back(request);
  if (request.kind == Request::Kind::place)
    next_.first_free_id = std::max(next_.first_free_id, request.id + 1);
}

int RequestQueue::prepare(int width, int height) {
  auto& points = next_.points;
  if (points.empty()) return 0;
  refuse_outside(width, height);

  // Of several requests for one id, the last stands.
  std::ranges::stable_sort(points, {}, &Request::id);
  const auto superseded = [](const Request& a, const Request& b) { return is_same_id(a.id, b.id); };
  points.erase(points.begin(), std::unique(points.rbegin(), points.rend(), superseded).base());

  const Ids known = ids_with_rows();
  const auto needs_a_row = [&](const Request& request) {
    return request.kind == Request::Kind::place_new ||
           (request.kind == Request::Kind::place && !std::ranges::binary_search(known, request.id));
  };
  const std::ptrdiff_t fresh = std::ranges::count_if(points, needs_a_row);
  const std::ptrdiff_t rows = std::ssize(known) + fresh;
  if (fresh > 0 && rows > limit_) {
    std::erase_if(points, needs_a_row);
    fail<UsageError>(
        "there would be {} added points, with any that end in this frame; max_added_points is {}",
        rows, limit_);
  }
  return static_cast<int>(std::min<std::ptrdiff_t>(rows, limit_));
}

Requests RequestQueue::take() {
  Ids& placed = in_flight_.emplace_back();
  for (const Request& request : next_.points) {
    if (request.kind != Request::Kind::remove) placed.push_back(request.id);
  }
  return std::exchange(next_, {.first_free_id = next_.first_free_id});
}

void RequestQueue::collected(std::span<const kernels::Point> table) {
  in_flight_.pop_front();
  collected_.clear();
  for (const kernels::Point& point : table) {
    if (point.added && point.is_tracked()) collected_.push_back(point.id);
  }
}

void RequestQueue::refuse_outside(int width, int height) {
  const kernels::Plane bounds{.width = width, .height = height};
  const auto is_outside = [&](const Request& r) { return !bounds.contains(r.position); };
  const auto outside = std::ranges::find_if(next_.points, is_outside);
  if (outside == next_.points.end()) return;
  const kernels::Vec2 position = outside->position;
  std::erase_if(next_.points, is_outside);
  fail<UsageError>("the point ({}, {}) is outside the {}x{} picture", position.x, position.y, width,
                   height);
}

RequestQueue::Ids RequestQueue::ids_with_rows() const {
  Ids ids = collected_;
  for (const Ids& placed : in_flight_) ids.insert(ids.end(), placed.begin(), placed.end());
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end(), is_same_id), ids.end());
  return ids;
}

}  // namespace flowtrack
