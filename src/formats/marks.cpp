#include "formats/marks.hpp"

#include "core/fail.hpp"
#include "core/option_table.hpp"
#include "core/text.hpp"
#include "device/corners.hpp"

namespace flowtrack {
namespace {

/// That of its namesake, or else the next free one.
std::int64_t id_for(const auto& marks, const std::string& name) {
  std::int64_t next = 0;
  for (const auto& mark : marks) {
    if (!name.empty() && mark.name == name) return mark.id;
    next = std::max(next, mark.id + 1);
  }
  return next;
}

void check_shape(const AddedObject& object) {
  constexpr float kLeastSide = 4;
  const auto refuse = [&](std::string_view cause) {
    fail<UsageError>("{}: {}", where_given(object), cause);
  };
  if (object.frame < 0) refuse(fmt::format("there is no frame {}", object.frame));
  if (object.id < 0 || object.id > kMaxId)
    refuse(fmt::format("an id must be from 0 to {}", kMaxId));
  const auto& [a, b, c, d] = object.corners;
  if (object.shape == Shape::box) {
    if (!(c.x - a.x >= kLeastSide && c.y - a.y >= kLeastSide))
      refuse(fmt::format("a box must be at least {} pixels wide and high", kLeastSide));
    if (b != Vec2{c.x, a.y} || d != Vec2{a.x, c.y}) refuse("a box must be upright");
    return;
  }
  const kernels::Quad quad = as_quad(object.corners);
  if (winding_of(quad) == 0)
    refuse(
        "the quad crosses itself, or has a corner that is flat or points inwards; give its corners "
        "clockwise from the top left");
  const auto [width, height] = sides_of(quad);
  if (!(area_of(quad) >= kLeastSide * std::max(width, height)))
    refuse(fmt::format("a quad must be at least {} pixels wide and high", kLeastSide));
}

}  // namespace

void add_mark(RunOptions& options, std::string_view flag, const std::string& text) {
  const auto equals = text.rfind('=');
  const std::string name{trim(text.substr(0, equals == std::string::npos ? 0 : equals))};
  const std::vector<std::string> parts = split(text.substr(equals + 1), '@');
  const std::vector<float> at = to_numbers(parts[0]);
  const double frame = parts.size() == 1 ? 0 : to_number(parts[1]).value_or(-1);
  const std::string_view form = flag == "--point" ? "X,Y"
                                : flag == "--box" ? "X,Y,W,H"
                                                  : "X1,Y1,X2,Y2,X3,Y3,X4,Y4";
  if (at.size() != split(form, ',').size() || parts.size() > 2 ||
      !(frame >= 0 && frame <= kMaxId) || frame != std::floor(frame))
    fail<UsageError>("{} must be [NAME=]{}[@FRAME], with frames from 0, not '{}'", flag, form,
                     text);

  const auto number = static_cast<std::int64_t>(frame);
  const std::string given = fmt::format("{} {}", flag, text);
  if (flag == "--point") {
    std::vector<AddedPoint>& points = options.added.points;
    points.push_back({number, id_for(points, name), {at[0], at[1]}, 0, name, given});
    return;
  }
  options.objects.push_back(object_from(at, number, id_for(options.objects, name), name));
  options.objects.back().given = given;
}

AddedObject object_from(std::span<const float> numbers, std::int64_t frame, std::int64_t id,
                        const std::string& name) {
  if (numbers.size() == 4)
    return {frame, id, Shape::box, box(numbers[0], numbers[1], numbers[2], numbers[3]), name};
  Corners corners;
  for (std::size_t i = 0; i < corners.size(); ++i)
    corners[i] = {numbers[2 * i], numbers[2 * i + 1]};
  return {frame, id, Shape::quad, corners, name};
}

std::vector<AddedObject> in_order(std::vector<AddedObject> objects) {
  const auto key = [](const AddedObject& object) { return std::pair{object.frame, object.id}; };
  std::ranges::stable_sort(objects, {}, key);
  if (const auto twin = std::ranges::adjacent_find(objects, {}, key); twin != objects.end())
    fail<UsageError>("{}: it already has a place in frame {}", where_given(twin[1]), twin->frame);
  std::map<std::int64_t, Shape> shapes;
  for (const AddedObject& object : objects) {
    check_shape(object);
    if (shapes.try_emplace(object.id, object.shape).first->second != object.shape)
      fail<UsageError>("{}: one object cannot be both a box and a quad", where_given(object));
  }
  if (shapes.size() > kMaxObjects)
    fail<UsageError>("there are {} objects; the most is {}", shapes.size(), kMaxObjects);
  return objects;
}

void check_inside(const AddedObject& object, int width, int height) {
  const kernels::Plane picture{.width = width, .height = height};
  const kernels::Quad quad = as_quad(object.corners);
  if (!picture.contains(centre_of(quad)))
    fail("{}: its centre is outside the {}x{} picture", where_given(object), width, height);
  const auto is_near = [&](kernels::Vec2 corner) {
    return picture.contains(corner, static_cast<float>(std::max(width, height)));
  };
  if (!std::ranges::all_of(quad, is_near))
    fail("{}: it reaches too far beyond the {}x{} picture", where_given(object), width, height);
}

std::string where_given(const AddedObject& object) {
  if (!object.given.empty()) return object.given;
  return fmt::format("object {} in frame {}",
                     object.name.empty() ? std::to_string(object.id) : object.name, object.frame);
}

Names::Names(const RunOptions& options) {
  const auto note = [&](Subject kind, const auto& marks) {
    for (const auto& mark : marks) {
      if (!mark.name.empty()) names_.try_emplace({kind, mark.id}, mark.name);
    }
  };
  note(Subject::point, options.added.points);
  note(Subject::object, options.objects);
}

std::string Names::own(Subject kind, std::int64_t id) const {
  const auto found = names_.find({kind, id});
  return found != names_.end() ? found->second : "";
}

std::string Names::label(Subject kind, std::int64_t id) const {
  return own(kind, id).empty() ? in_full(kind, id) : own(kind, id);
}

std::string Names::in_full(Subject kind, std::int64_t id) const {
  const std::string its = own(kind, id);
  return fmt::format("{} {}{}", name(kind), id, its.empty() ? "" : " (" + its + ")");
}

}  // namespace flowtrack
