#include "objects/quad_follower.hpp"

#include <algorithm>
#include <utility>

#include "kernels/image/steps.hpp"
#include "kernels/objects/steps.hpp"

namespace flowtrack::objects {
namespace {

// In pixels of the coarsest reference, whose sides are about 50.
constexpr int kNearReach = 10;
constexpr int kFarReach = 48;

/// Of a reference, in pixels.
constexpr float kMostArea = 320 * 240;
constexpr float kLeastArea = 32 * 32;

float furthest_corner(const k::Quad& a, const k::Quad& b) {
  float most = 0;
  for (int i = 0; i < 4; ++i) most = std::max(most, length(a[i] - b[i]));
  return most;
}

}  // namespace

QuadFollower::QuadFollower(Device& device, Stream& stream, const Shot& shot, const k::Quad& corners)
    : stream_{stream}, first_{corners}, vote_{device, 1} {
  take_references(device, shot);
  // A blank screen or sheet is known by its edges.
  constexpr float kBlank = 0.1F;
  if (levels_.front().textured_share() < kBlank) {
    first_ = corners_of(onto(corners), margin_ = 0.12F);
    take_references(device, shot);
  }
  corners_ = first_;
  const k::Plane& coarsest = levels_.back().picture();
  const auto lay_out = [&](Arena& arena) {
    around_ = take_plane(arena, coarsest.width + 2 * kFarReach, coarsest.height + 2 * kFarReach);
  };
  memory_ = Arena{device.memory, lay_out};
}

void QuadFollower::take_references(Device& device, const Shot& shot) {
  k::Vec2 size = sides_of(first_);
  const float area = size.x * size.y;
  // With every pixel, it would hold more of the encoder's noise than of the surface.
  size = std::sqrt(std::clamp(area / 2, kLeastArea, kMostArea) / area) * size;
  levels_.clear();
  for (; levels_.empty() || size.x * size.y >= kLeastArea; size = 0.5F * size)
    levels_.emplace_back(device, stream_, shot, first_, size,
                         levels_.empty() && area > 4 * kLeastArea ? k::kPatchSide : k::kPatchStep);
  compare(levels_.front(), shot, first_);
}

float QuadFollower::compare(Reference& reference, const Shot& shot, const k::Quad& corners) {
  reference.compare(shot, corners);
  stream_.finish();
  return reference.agreement();
}

Estimate QuadFollower::follow(const Shot& shot) {
  ++frames_;
  k::Quad expected = corners_;
  for (int i = 0; i < 4; ++i) expected[i] = expected[i] + velocity_[i];
  if (winding_of(expected) != winding_of(first_)) expected = corners_;

  Estimate found = search(shot, expected, kNearReach);
  if (!found.visible) found = search(shot, expected, kFarReach);
  if (!found.visible && frames_lost_ > 0) found = search(shot, guess_from_afar(shot), kFarReach);
  if (!found.visible) {
    // Its last turn and zoom came from the little that still showed, so they fade soonest.
    const k::Vec2 drift = centre_of(expected) - centre_of(corners_);
    for (k::Vec2& velocity : velocity_) velocity = 0.95F * drift + 0.7F * (velocity - drift);
    ++frames_lost_;
    return without_margin({corners_ = expected});
  }
  if (frames_lost_ == 0) learn_shutter(shot, found.corners);
  for (int i = 0; i < 4; ++i)
    velocity_[i] = frames_lost_ == 0 ? found.corners[i] - corners_[i] : k::Vec2{};
  frames_lost_ = 0;
  corners_ = found.corners;
  return without_margin(found);
}

/// Its last pose or its first, at one of three sizes, somewhere in the picture.
k::Quad QuadFollower::guess_from_afar(const Shot& shot) const {
  constexpr std::array kZooms{1.0F, 0.75F, 1.0F, 1.33F};
  const int attempt = frames_lost_ - 1;
  k::Quad corners = attempt % 3 != 2 ? corners_ : first_;
  const k::Vec2 centre = centre_of(corners);
  for (k::Vec2& corner : corners) corner = kZooms[attempt % kZooms.size()] * (corner - centre);
  return corners + place_to_search(attempt, shot.whole());
}

Estimate QuadFollower::search(const Shot& shot, const k::Quad& guess, int reach) {
  constexpr int kMostSteps = 6;
  // In pixels of the level.
  constexpr float kSettled = 0.15F;
  constexpr float kSettledAtLast = 0.03F;
  const bool is_moving = frames_lost_ == 0;
  blur(levels_.back(), guess, shutter_);
  Estimate found{best_shift(shot, guess, reach)};
  const int finest = finest_level(guess);
  for (int level = static_cast<int>(levels_.size()) - 1; level >= finest; --level) {
    Reference& reference = levels_[level];
    blur(reference, found.corners, shutter_);
    const float pixel = sides_of(guess).x / static_cast<float>(reference.picture().width);
    for (int step = 0; step < kMostSteps; ++step) {
      found.quality = compare(reference, shot, found.corners);
      const k::Quad before = std::exchange(found.corners, reference.improved());
      if (winding_of(found.corners) != winding_of(first_)) return {};
      if (furthest_corner(before, found.corners) <
          pixel * (level == finest ? kSettledAtLast : kSettled))
        break;
    }
    // The fewer the patches, the more agreement a fit can find by chance.
    const float least = (is_moving && reach == kNearReach ? 0.08F : 0.12F) +
                        1.5F / std::sqrt(static_cast<float>(reference.patches()));
    if (found.quality < (level == finest ? least : least / 2)) return {};
  }
  constexpr float kMostZoom = 2;  // of its area, in one frame
  const float zoom = area_of(found.corners) / area_of(guess);
  found.visible = zoom < kMostZoom && zoom > 1 / kMostZoom;
  return found;
}

/// By its pace at `corners`, which is half a frame on from that of its step there.
void QuadFollower::blur(Reference& reference, const k::Quad& corners, float shutter) const {
  k::Quad from = corners_;
  for (int i = 0; i < 4; ++i) from[i] = from[i] - 0.5F * (corners[i] - corners_[i] - velocity_[i]);
  reference.blur(from, corners, frames_lost_ == 0 ? shutter : 0);
}

/// Finer ones hold detail that a surface of this size no longer shows.
int QuadFollower::finest_level(const k::Quad& corners) const {
  int level = 0;
  const auto pixels = [&] {
    return levels_[level].picture().width * levels_[level].picture().height;
  };
  while (level + 1 < std::ssize(levels_) && 3 * area_of(corners) < static_cast<float>(pixels()))
    ++level;
  return level;
}

k::Quad QuadFollower::best_shift(const Shot& shot, const k::Quad& guess, int reach) {
  const k::Plane& first = levels_.back().picture();
  const k::Plane around{around_.origin, around_.stride, first.width + 2 * reach,
                        first.height + 2 * reach};
  const k::Homography to_picture = onto(guess) * k::onto_unit_square(first.width, first.height);
  const k::Homography map = to_picture * k::scale_and_shift({1, 1}, k::as_vec2(-reach, -reach));
  const k::VoteOnShifts vote{first, around, k::grid_of(first, k::kPatchSide), vote_.on_device()};
  stream_.run(k::Resample{
      make_sampler(shot.luma, map, 0.5F * k::as_vec2(around.width, around.height)), around});
  stream_.clear(vote_.on_device(), sizeof(k::Key));
  stream_.run(vote);
  vote_.fetch(stream_);
  stream_.finish();
  const auto item = static_cast<int>(k::key_tie_breaker(vote_.values()[0]));
  const k::Vec2 shift = k::as_vec2(item % vote.abreast(), item / vote.abreast());
  const k::Quad moved = corners_of(map * k::scale_and_shift({1, 1}, shift) *
                                   inverted(k::onto_unit_square(first.width, first.height)));
  return winding_of(moved) == winding_of(guess) ? moved : guess;
}

/// Tries a longer or a shorter one, when the surface moves enough to tell.
void QuadFollower::learn_shutter(const Shot& shot, const k::Quad& corners) {
  constexpr float kLeastMotion = 4;  // pixels
  if (furthest_corner(corners, corners_) < kLeastMotion) return;
  Reference& reference = levels_[finest_level(corners)];
  const float before = reference.agreement();
  const float other = std::clamp(shutter_ + (frames_ % 2 == 0 ? 0.1F : -0.1F), 0.0F, 1.0F);
  blur(reference, corners, other);
  if (compare(reference, shot, corners) > before) shutter_ = other;
}

Estimate QuadFollower::without_margin(Estimate estimate) const {
  if (margin_ > 0)
    estimate.corners = corners_of(onto(estimate.corners), -margin_ / (1 + 2 * margin_));
  return estimate;
}

}  // namespace flowtrack::objects
