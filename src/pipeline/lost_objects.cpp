#include "pipeline/lost_objects.hpp"

#include <fmt/ranges.h>

namespace flowtrack {
namespace {

std::string span_of(std::int64_t first, std::int64_t last) {
  return first == last ? std::to_string(first) : fmt::format("{} to {}", first, last);
}

}  // namespace

LostObjects::LostObjects(const RunOptions& options)
    : names_{options}, direction_{options.direction}, blurs_{options.blur_objects} {}

void LostObjects::note(const TrackedFrame& frame) {
  constexpr std::int64_t kBrief = 10;  // frames, over which a guess at its place holds
  constexpr std::size_t kMostNamed = 20;
  for (const TrackedObject& row : frame.objects) {
    Sightings& seen =
        objects_.try_emplace(row.id, Sightings{frame.index, frame.index}).first->second;
    // A live source's dropped frames are in no output.
    if (seen.last < last_frame_ && frame.index - seen.last > kBrief + 1 &&
        seen.long_gaps.size() <= kMostNamed)
      seen.long_gaps.push_back(seen.long_gaps.size() < kMostNamed
                                   ? span_of(seen.last + 1, frame.index - 1)
                                   : "and more");
    seen.last = frame.index;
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
    if (blurs_ && seen.first > 0) {
      warn(fmt::format("may not be blurred in frames {}, before it is first seen",
                       span_of(0, seen.first - 1)),
           direction_ == Direction::forward ? "pass --direction both" : kAdvice);
    }
    if (blurs_ && !seen.long_gaps.empty())
      warn(fmt::format("was lost in frames {}, where the blur may miss it",
                       fmt::join(seen.long_gaps, ", ")),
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
