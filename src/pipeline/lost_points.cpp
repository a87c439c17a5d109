#include "pipeline/lost_points.hpp"

#include <fmt/format.h>

namespace flowtrack {
namespace {

constexpr std::size_t kMostNamed = 5;

const char* advice(EventKind reason) {
  switch (reason) {
    case EventKind::left:
      return "if it returns, give its id and place in that frame in the points file";
    case EventKind::masked:
      return "to follow it there, widen the mask";
    case EventKind::faded:
      return "pick a place with more contrast, or try --channel auto";
    default:
      return "where it shows again, give its id and place in that frame in the points file";
  }
}

}  // namespace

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
    lines.push_back(fmt::format("point {} was lost in frame {} ({}) and not found again; {}", id,
                                loss.frame, name(loss.reason), advice(loss.reason)));
  }
  return lines;
}

}  // namespace flowtrack
