#include "objects/box_follower.hpp"

#include <algorithm>
#include <utility>

namespace flowtrack::objects {
namespace {

using namespace k::box;

k::Box box_between(k::Vec2 low, k::Vec2 high) { return {0.5F * (low + high), high - low}; }

k::Quad corners_of(const k::Box& box) {
  return corners_of(k::scale_and_shift(box.size, box.low()));
}

/// About 40 pixels square, in the box's proportions.
k::Vec2 reference_size(k::Vec2 size) { return 42 / std::sqrt(size.x * size.y) * size; }

float area_inside(const k::Box& box, const k::Plane& picture) {
  const auto along = [](float low, float high, int side) {
    return std::max(std::min(high, static_cast<float>(side)) - std::max(low, 0.0F), 1.0F);
  };
  return along(box.low().x, box.high().x, picture.width) *
         along(box.low().y, box.high().y, picture.height);
}

}  // namespace

BoxFollower::BoxFollower(Device& device, Stream& stream, const Shot& shot, const k::Quad& corners)
    : stream_{stream},
      box_{box_between(corners[0], corners[2])},
      silhouette_{device, stream, shot, box_},
      first_{device, stream, shot, corners, reference_size(box_.size), k::kPatchStep},
      usual_fill_{silhouette_.outline().area / area_inside(box_, shot.whole())} {
  // A box's corners are mostly background.
  first_.weigh([](k::Vec2 place) {
    return std::max(1 - k::Box{{0.5F, 0.5F}, {1, 1}}.squared_radius(place), 0.02F);
  });
}

Estimate BoxFollower::follow(const Shot& shot) {
  const Estimate found = frames_lost_ == 0 ? go_on(shot) : Estimate{};
  return found.visible ? found : search(shot);
}

Estimate BoxFollower::go_on(const Shot& shot) {
  const auto [moved, ground, changed] = silhouette_.advance(shot, box_, step_, ground_step_);
  first_.blur(corners_of(box_), corners_of(moved), 0.4F);
  first_.compare(shot, corners_of(moved));
  const auto [bounds, area] = silhouette_.outline();
  k::Box anchored = moved;
  const float rigidity = anchor(shot, anchored);
  const float fill = area / area_inside({moved.centre, usual_size_}, shot.whole());
  const float share = std::max(fill / (usual_fill_ + 0.01F), rigidity);
  if (!(share > kLeastShare) || (changed > kMostChanged && rigidity == 0) ||
      !shot.whole().contains(moved.centre, std::min(moved.size.x, moved.size.y) / 4))
    return {};

  // The flow cannot reach a small thing that jumps by more than its size.
  const bool is_doubtful = std::exchange(was_rigid_, rigidity > 0) ? rigidity == 0 : share < kWhole;
  if (is_doubtful && is_elsewhere(shot, moved)) return {};

  const k::Box pulled = area > 0 ? pulled_to(bounds, moved, shot.whole()) : moved;
  const k::Box box{mix(pulled.centre, anchored.centre, rigidity),
                   mix(pulled.size, anchored.size, rigidity)};
  step_ = mix(step_, moved.centre - box_.centre, kAgility * std::min(share, 1.0F));
  ground_step_ = ground;
  usual_size_ = mix(usual_size_ * moved.size / box_.size, box.size, kLeashGive);
  usual_fill_ = k::mix(usual_fill_, fill, kLeashGive);
  box_ = box;
  // What is left of a thing that is being covered, or is leaving, would teach it the wrong look.
  if (share > kWhole && area_inside(box, shot.whole()) > kWhole * box.size.x * box.size.y)
    silhouette_.learn(box, area);
  return {corners_of(box), std::min(share, 1.0F) * k::mix(0.8F, 1, rigidity), true};
}

bool BoxFollower::is_elsewhere(const Shot& shot, const k::Box& box) {
  const auto [centre, likeness] =
      silhouette_.find(shot, {box_.centre + step_, usual_size_}, false, kFarDoubt);
  return likeness > kSurelySame && box.squared_radius(centre) > 0.5F;
}

k::Box BoxFollower::pulled_to(const k::Box& bounds, const k::Box& box,
                              const k::Plane& picture) const {
  const auto along = [&](float k::Vec2::*axis, int side) {
    const float usual = usual_size_.*axis;
    const auto pull = [&](float outwards, bool is_cut_off) {
      if (outwards > 0) return kGrowth * outwards;
      return is_cut_off ? 0 : kShrinkage * outwards;
    };
    const float before = pull(box.low().*axis - bounds.low().*axis, bounds.low().*axis < 1);
    const float after = pull(bounds.high().*axis - box.high().*axis,
                             bounds.high().*axis > static_cast<float>(side - 2));
    constexpr float kLeastSide = 4;
    const float size = std::clamp(box.size.*axis + before + after, usual / kLeash, usual * kLeash);
    return k::Vec2{box.centre.*axis + (after - before) / 2,
                   std::clamp(size, kLeastSide, kLeastSide + 2 * static_cast<float>(side))};
  };
  const auto [x, width] = along(&k::Vec2::x, picture.width);
  const auto [y, height] = along(&k::Vec2::y, picture.height);
  return {{x, y}, {width, height}};
}

/// Fits `box`, where the first picture was last compared, to that picture. Returns how far that can
/// be trusted, from 0 to 1.
float BoxFollower::anchor(const Shot& shot, k::Box& box) {
  constexpr int kSteps = 3;
  constexpr float kSettled = 0.002F;  // of its size
  for (int step = 1; first_.agreement() > kRigid / 2; ++step) {
    const k::Quad corners = first_.improved(false);
    if (winding_of(corners) != 1 || corners[2].x < corners[0].x) return 0;
    const k::Box before = std::exchange(box, box_between(corners[0], corners[2]));
    if (step == kSteps || within(box.low(), before.low(), kSettled * length(box.size))) break;
    first_.compare(shot, corners_of(box));
    stream_.finish();
  }
  return std::clamp((first_.agreement() - kRigid) / 0.2F, 0.0F, 1.0F);
}

/// Where it would be by now, and somewhere else in the picture.
Estimate BoxFollower::search(const Shot& shot) {
  const bool by_first_look = frames_lost_ % 4 == 3;
  const k::Vec2 last = box_.centre;
  box_ = {last + step_, usual_size_};
  step_ = 0.95F * step_;
  k::Box box{box_.centre, frames_lost_ % 8 == 7 ? first_size_ : usual_size_};
  Silhouette::Match match = silhouette_.find(shot, box, by_first_look, kFarDoubt);

  if (match.likeness < kSameLook) {
    match = silhouette_.find(shot, {place_to_search(frames_lost_, shot.whole()), box.size},
                             by_first_look, 0);
    match.likeness -= kFarDoubt;
  }
  if (match.likeness < kSameLook) {
    ++frames_lost_;
    return {corners_of(box_)};
  }
  box.centre = match.centre;
  k::Box anchored = box;
  first_.compare(shot, corners_of(box));
  stream_.finish();
  was_rigid_ = anchor(shot, anchored) > 0;
  box_ = was_rigid_ ? anchored : box;
  usual_size_ = box_.size;
  if (std::exchange(frames_lost_, 0) == 0) step_ = box_.centre - last;
  silhouette_.restart(shot, box_);
  stream_.finish();
  return {corners_of(box_), match.likeness * 0.8F, true};
}

}  // namespace flowtrack::objects
