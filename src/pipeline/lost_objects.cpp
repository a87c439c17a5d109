#include "pipeline/lost_objects.hpp"

#include <fmt/ranges.h>
#include "device/corners.hpp"

namespace flowtrack {
namespace {

std::string span_of(std::int64_t first, std::int64_t last) {
  return first == last ? std::to_string(first) : fmt::format("{} to {}", first, last);
}

/// From a blur that stayed about where it was lost.
bool may_have_escaped(const Corners& before, const Corners& after, std::int64_t frames_lost) {
  constexpr std::int64_t kBrief = 10;
  constexpr float kMargin = 0.15F;
  const auto [width, height] = sides_of(as_quad(before));
  return frames_lost > kBrief || !within(centre_of(as_quad(before)), centre_of(as_quad(after)),
                                         kMargin * std::min(width, height));
}

}  // namespace

LostObjects::LostObjects(const RunOptions& options)
    : names_{options}, direction_{options.direction}, blurs_{options.blur_objects} {
  for (const AddedObject& object : options.objects) objects_.try_emplace(object.id);
}

void LostObjects::note(const TrackedFrame& frame) {
  constexpr std::size_t kMostNamed = 20;
  for (const TrackedObject& row : frame.objects) {
    Sightings& seen = objects_[row.id];
    std::vector<std::string>& gaps = seen.risky_gaps;
    if (seen.first < 0) {
      seen.first = frame.index;
      ++seen_;
    } else if (seen.last < last_frame_ && gaps.size() <= kMostNamed &&
               may_have_escaped(seen.corners, row.corners, last_frame_ - seen.last)) {
      gaps.push_back(gaps.size() < kMostNamed ? span_of(seen.last + 1, last_frame_) : "and more");
    }
    seen.last = frame.index;
    seen.corners = row.corners;
  }
  last_frame_ = frame.index;
}

std::vector<std::string> LostObjects::warnings() const {
  constexpr std::string_view kAdvice =
      "where it shows, give it again under one name, as NAME=...@FRAME";
  std::vector<std::string> lines;
  for (const auto& [id, seen] : objects_) {
    const std::string who = names_.in_full(Subject::object, id);
    const auto warn = [&](const std::string& what, std::string_view advice) {
      lines.push_back(fmt::format("{} {}; {}", who, what, advice));
    };
    if (seen.first < 0) {
      if (blurs_) warn("is blurred nowhere, as its frame never came", "do not pass this video on");
      continue;
    }
    if (!blurs_ && seen.first > 0 && direction_ != Direction::forward)
      warn(fmt::format("could be followed back only to frame {}", seen.first), kAdvice);
    if (blurs_ && seen.first > 0) {
      warn(fmt::format("may not be blurred in frames {}, before it is first seen",
                       span_of(0, seen.first - 1)),
           direction_ == Direction::forward ? "pass --direction both" : kAdvice);
    }
    if (blurs_ && !seen.risky_gaps.empty())
      warn(fmt::format("was lost in frames {}, where the blur may miss it",
                       fmt::join(seen.risky_gaps, ", ")),
           kAdvice);
    if (seen.last == last_frame_) continue;
    const std::string rest = span_of(seen.last + 1, last_frame_);
    if (direction_ != Direction::backward) {
      warn(fmt::format("was lost in frame {} and not found again{}", seen.last + 1,
                       blurs_ ? ", so it may not be blurred in frames " + rest : ""),
           kAdvice);
    } else if (blurs_) {
      warn(fmt::format("is not blurred in frames {}", rest), "pass --direction both");
    }
  }
  return lines;
}

}  // namespace flowtrack
