#include "media/frame_cache.hpp"

#include <utility>

#include "core/fail.hpp"
#include "media/description.hpp"

namespace flowtrack::media {
namespace {

constexpr std::int64_t kFramesPerBookmark = 16;

Location rereadable(Location location, const InputOptions& options) {
  if (is_live(location, options) || location.kind == Location::Kind::pipe)
    fail<UsageError>("{} can be read only once, and only forwards; save it as a file",
                     location.name);
  if (location.kind != Location::Kind::images) return location;
  // A folder is sorted out, and warned of, once.
  location.files = frames_of(location, options.mask);
  location.address.clear();
  return location;
}

std::size_t hash_of(const InputFrame& frame) {
  std::size_t hash = 0;
  for (const Picture* picture : {&frame.picture, &frame.luma, &frame.luma_as_before}) {
    const Frame& pixels = picture->frame();
    for (int plane = 0; plane < 3; ++plane) {
      const Extent extent = plane_extent(pixels, plane);
      for (int y = 0; y < extent.rows; ++y) {
        const auto* row =
            reinterpret_cast<const char*>(pixels.planes[plane] + y * pixels.strides[plane]);
        hash = 31 * hash + std::hash<std::string_view>{}({row, row + extent.row_bytes});
      }
    }
  }
  return hash;
}

/// In halves of a luma plane: gray or 4:2:0, and for deep input up to two more lumas.
std::size_t most_bytes_a_frame(const Input& input) {
  const std::size_t halves =
      (input.shape().format == PixelFormat::gray ? 2 : 3) + (input.is_deep() ? 4 : 0);
  return halves * (input.shape().width + 1) * (input.shape().height + 1) / 2;
}

}  // namespace

FrameCache::FrameCache(Location location, InputOptions options, std::size_t budget_bytes,
                       const Stop* stop)
    : location_{rereadable(std::move(location), options)},
      options_{std::move(options)},
      stop_{stop},
      capacity_{std::max<std::int64_t>(
          static_cast<std::int64_t>(budget_bytes / most_bytes_a_frame(scout_)), 1)} {}

bool FrameCache::read(std::int64_t number, InputFrame& frame) {
  if (number < 0) return false;
  // Whoever steps back will go on so, and each step would cost a seek.
  const std::int64_t step_back = std::exchange(last_wanted_, number) - number;
  const bool steps_back = step_back > 0 && step_back < capacity_ / 2;
  if (number >= std::ssize(records_)) {
    scout(number + 1, number);
  } else if (!kept_.contains(number)) {
    revisit(steps_back ? std::max<std::int64_t>(number + 1 - capacity_, 0) : number, number);
  }
  const auto found = kept_.find(number);
  if (found == kept_.end()) return false;
  const InputFrame& kept = found->second;
  frame = {kept.picture, kept.luma,  kept.luma_as_before, number,
           kept.origin,  kept.ticks, kept.length,         kept.position};
  return true;
}

std::int64_t FrameCache::scout(std::int64_t count, std::int64_t wanted) {
  for (InputFrame frame; std::ssize(records_) < count && scout_.read(frame);) {
    records_.push_back(
        {hash_of(frame), frame.picture.frame().time.value_or(0), frame.ticks, frame.length});
    if (records_.size() % kFramesPerBookmark == 0) bookmarks_.push_back(scout_.bookmark());
    if (frame.index > wanted - capacity_) keep(frame, frame.index, wanted);
  }
  return std::ssize(records_);
}

/// A frame with fields needs the one before it. From the very start a reader is a forward one, so
/// this ends.
void FrameCache::revisit(std::int64_t first, std::int64_t last) {
  if (next_reread_ > first) rereader_.reset();
  for (std::int64_t lead = 1; !reread(std::max<std::int64_t>(first - lead, 0), first, last);) {
    rereader_.reset();
    lead = std::max(4 * lead, 4 * kFramesPerBookmark);
  }
}

/// Keeps the frames from `first` to `last`, having skipped no further than `from`. Returns false if
/// that gave other pixels.
bool FrameCache::reread(std::int64_t from, std::int64_t first, std::int64_t last) {
  if (!rereader_) {
    rereader_.emplace(location_, options_, stop_);
    next_reread_ = 0;
    has_skipped_ = false;
  }
  if (const std::int64_t marks = from / kFramesPerBookmark;
      marks * kFramesPerBookmark > next_reread_) {
    rereader_->skip_past(bookmarks_[marks - 1]);
    next_reread_ = marks * kFramesPerBookmark;
    has_skipped_ = true;
  }
  for (InputFrame frame; next_reread_ <= last; ++next_reread_) {
    const bool is_read = rereader_->read(frame);
    if (stop_.requested()) break;
    if (is_read && next_reread_ < first) continue;
    if (!is_read || hash_of(frame) != records_[next_reread_].hash) {
      if (has_skipped_) return false;
      // A decoder's threads do not always patch damage alike.
      if (!is_read || scout_.status().damage == 0)
        fail("{} has changed while it was read", location_.name);
    }
    keep(frame, next_reread_, last);
  }
  return true;
}

/// As a copy, so that the decoder's own memory stays small.
void FrameCache::keep(const InputFrame& frame, std::int64_t number, std::int64_t wanted) {
  InputFrame room;
  if (std::ssize(kept_) == capacity_ && !kept_.contains(number)) {
    // Those after the wanted one go first: whoever walks on needs none, and whoever walks back
    // has had them.
    const auto last = std::prev(kept_.end());
    room = std::move(kept_.extract(last->first > wanted ? last : kept_.begin()).mapped());
  }
  const Record& record = records_[number];
  for (const auto part : {&InputFrame::picture, &InputFrame::luma, &InputFrame::luma_as_before}) {
    Frame pixels = (frame.*part).frame();
    pixels.time = record.time;
    if ((frame.*part).empty()) {
      room.*part = {};
    } else {
      (room.*part).assign(pixels);
    }
  }
  room.origin = frame.origin;
  room.ticks = record.ticks;
  room.length = record.length;
  room.position = static_cast<double>(record.ticks) * scout_.description().time_base.num /
                  scout_.description().time_base.den;
  kept_[number] = std::move(room);
}

}  // namespace flowtrack::media
