#include "pipeline/lost_points.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "core/option_table.hpp"

namespace flowtrack {
namespace {

constexpr std::size_t kMostNamed = 5;

std::string advice(EventKind reason, bool is_from_file) {
  if (reason == EventKind::masked) return "to follow it there, widen the mask";
  if (reason == EventKind::faded) return "pick a place with more contrast, or try --channel auto";
  return fmt::format("{}, {}", reason == EventKind::left ? "if it returns" : "where it shows again",
                     is_from_file ? "give its id and place in that frame in the points file"
                                  : "give it again under one name, as --point NAME=X,Y@FRAME");
}

}  // namespace

LostPoints::LostPoints(const RunOptions& options)
    : names_{options},
      first_detected_id_{options.tracker.first_id},
      is_from_file_{
          std::ranges::all_of(options.added.points, &std::string::empty, &AddedPoint::given)} {
  for (const AddedPoint& point : options.added.points)
    first_detected_id_ = std::max(first_detected_id_, std::min(point.id, kMaxId) + 1);
}

void LostPoints::note(const TrackedFrame& frame) {
  for (const Event& event : frame.events) {
    if (event.id >= first_detected_id_) continue;
    if (event.kind <= EventKind::corrected || event.kind == EventKind::removed) {
      losses_.erase(event.id);
    } else {
      losses_[event.id] = {frame.index, event.kind};
    }
  }
}

std::vector<std::string> LostPoints::warnings() const {
  std::vector<std::string> lines;
  for (const auto& [id, loss] : losses_) {
    if (lines.size() == kMostNamed) {
      lines.push_back(
          fmt::format("{} more of the points were lost; the events file lists each loss",
                      losses_.size() - kMostNamed));
      break;
    }
    lines.push_back(fmt::format("{} was lost in frame {} ({}) and not found again; {}",
                                names_.in_full(Subject::point, id), loss.frame, name(loss.reason),
                                advice(loss.reason, is_from_file_)));
  }
  return lines;
}

}  // namespace flowtrack
