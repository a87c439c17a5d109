#include "render/highlights.hpp"

#include <numbers>
#include <utility>

#include "device/corners.hpp"
#include "render/colour.hpp"
#include "render/text.hpp"

namespace flowtrack {
namespace {

namespace k = kernels;

constexpr float kRing = 8;  // its radius, in units

Rgb colour_for(std::size_t number) {
  constexpr double kYellow = 0.15;
  return mix(hue(kYellow + 0.382 * static_cast<double>(number)), {1, 1, 1}, 0.3);
}

Sticker make_label(const std::string& name, Rgb colour, const Frame& shape) {
  constexpr std::size_t kLongest = 40;
  const std::string text = as_ascii(name).substr(0, kLongest);
  const Font font = Font::for_picture(shape);
  const int line = font.line_height;
  cv::Mat4b canvas(line, font.width_of(text) + line / 2, {0, 0, 0, 170});
  font.write(canvas, text, {line / 4, 3 * line / 4},
             cv::Scalar{colour.red, colour.green, colour.blue, 1} * 255);
  return {canvas, shape.colour};
}

}  // namespace

Highlights::Highlights(const Frame& shape, Name name)
    : shape_{shape},
      name_{std::move(name)},
      unit_{std::max(std::sqrt(static_cast<float>(shape.width * shape.height)) / 750, 0.8F)} {}

void Highlights::advance(const TrackedFrame& clicked, const TrackedFrame& frame,
                         const OverlayOptions& options) {
  note(clicked);
  for (auto& [key, course] : courses_) course.was_visible = std::exchange(course.is_visible, false);
  note(frame);
  strokes_.clear();
  traces_points_ = !is_crowd_ && options.trail < 0;
  for (const auto& [key, course] : courses_) {
    if (key.first == Subject::object || traces_points_)
      trace(course, options.trail < 0 ? 0 : frame.index - options.trail);
    mark(course);
  }
}

void Highlights::note(const TrackedFrame& frame) {
  for (const Event& event : frame.events) {
    if (event.kind == EventKind::removed) courses_.erase({Subject::point, event.id});
  }
  is_crowd_ = is_crowd_ || std::ranges::count(frame.tracks, true, &Track::added) > kMostPoints;
  for (const Track& track : frame) {
    if (track.added && !is_crowd_) extend(Subject::point, track.id, track.position, frame.index);
  }
  const auto objects = courses_.lower_bound({Subject::object, 0});
  // Lost ones, too, must not pile up for ever.
  if (is_crowd_ || std::distance(courses_.begin(), objects) > kMostPoints)
    std::erase_if(courses_, [](const auto& each) {
      return each.first.first == Subject::point && !each.second.is_visible;
    });
  for (const TrackedObject& object : frame.objects)
    extend(Subject::object, object.id, object.position, frame.index).corners = object.corners;
}

Highlights::Course& Highlights::extend(Subject kind, std::int64_t id, Vec2 position,
                                       std::int64_t frame) {
  constexpr std::size_t kMostPlaces = 2048;
  if (!courses_.contains({kind, id})) {
    const Rgb colour = colour_for(courses_.size());
    const std::string name = name_(kind, id);
    courses_.emplace(std::pair{kind, id},
                     Course{make_label(name.empty() ? std::to_string(id) : name, colour, shape_),
                            to_yuv(colour, shape_.colour),
                            {},
                            2 * unit_});
  }
  Course& course = courses_.at({kind, id});
  course.is_visible = true;
  std::vector<Place>& trail = course.trail;
  // The last place is always the newest, and stays only if it has got far enough.
  if (const std::size_t size = trail.size();
      size > 1 && course.was_visible && !trail.back().follows_gap &&
      within(trail[size - 2].position, trail.back().position, course.spacing))
    trail.pop_back();
  trail.push_back({{position.x, position.y}, frame, !course.was_visible});
  if (trail.size() <= kMostPlaces) return course;
  for (std::size_t i = 1; 2 * i < trail.size(); ++i)
    trail[i] = {trail[2 * i].position, trail[2 * i].frame,
                trail[2 * i].follows_gap || trail[2 * i - 1].follows_gap};
  trail.resize(kMostPlaces / 2 + 1);
  course.spacing *= 1.5F;
  return course;
}

void Highlights::trace(const Course& course, std::int64_t first_frame) {
  for (std::size_t i = 1; i < course.trail.size(); ++i) {
    const Place& place = course.trail[i];
    if (!place.follows_gap && place.frame > first_frame)
      line(course.trail[i - 1].position, place.position, course.colour, false);
  }
}

void Highlights::mark(const Course& course) {
  const k::Vec2 centre = course.trail.back().position;
  if (!course.is_visible) {
    for (const k::Vec2 arm : {k::Vec2{5, 5}, k::Vec2{5, -5}})
      line(centre - unit_ * arm, centre + unit_ * arm, course.colour, true);
  } else if (course.corners) {
    const k::Quad quad = as_quad(*course.corners);
    for (int i = 0; i < 4; ++i) line(quad[i], quad[(i + 1) % 4], course.colour, true);
  } else {
    constexpr int kSides = 20;
    const auto rim = [&](int side) {
      const double angle = 2 * std::numbers::pi * side / kSides;
      return centre +
             kRing * unit_ *
                 k::Vec2{static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))};
    };
    for (int side = 0; side < kSides; ++side) line(rim(side), rim(side + 1), course.colour, true);
  }
}

/// In short pieces, as a GPU gives each stroke one thread. A bold one has a dark rim.
void Highlights::line(k::Vec2 from, k::Vec2 to, unsigned colour, bool is_bold) {
  constexpr float kLongest = 12;
  constexpr float kMostPieces = 2048;
  const float pieces = std::ceil(length(to - from) / kLongest);
  if (!(pieces <= kMostPieces)) return;
  const unsigned dark = is_bold ? to_yuv({}, shape_.colour) : 0;
  for (int piece = 0; piece < static_cast<int>(pieces); ++piece) {
    const k::Vec2 start = mix(from, to, static_cast<float>(piece) / pieces);
    const k::Vec2 end = start + 1 / pieces * (to - from);
    strokes_.push_back({start, end, is_bold ? unit_ : 0.8F * unit_, is_bold ? 1 : 0.85F, colour});
    if (is_bold) strokes_.push_back({start, end, unit_ + 1, 0.35F, dark});
  }
}

void Highlights::write_labels(const Frame& canvas) const {
  for (const auto& [key, course] : courses_) {
    k::Vec2 foot = course.trail.back().position + kRing * unit_ * k::Vec2{1, -1};
    if (course.is_visible && course.corners)
      foot = as_quad(*course.corners)[0] - unit_ * k::Vec2{1, 2};
    course.label.put(canvas,
                     {k::nearest_int(foot.x), k::nearest_int(foot.y) - course.label.size().height});
  }
}

}  // namespace flowtrack
