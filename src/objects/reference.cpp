#include "objects/reference.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/image/steps.hpp"
#include "kernels/objects/steps.hpp"

namespace flowtrack::objects {
namespace {

constexpr int kUnknowns = 8;
using Unknowns = std::array<float, kUnknowns>;

/// 0 to 1, and a half at three gray levels of contrast.
float texture_of(const k::PatchMatch& match) {
  return 1 - 10 / (match.variance + 10 - k::CentredPatch::kNoise);
}

/// What a patch says of its own shift, and how sure it is.
struct Constraint {
  Constraint(const k::PatchMatch& match, k::Vec2 its_place, float its_weight)
      : place{its_place}, structure{match.structure}, pull{match.pull} {
    constexpr float kDamping = 0.05F;
    constexpr float kLeastNoise = 2;  // square gray levels
    structure.xx += kDamping * (1 + match.structure.yy / 10);
    structure.yy += kDamping * (1 + match.structure.xx / 10);
    shift = inverse(structure) * pull;
    // What no shift explains is noise, or another thing.
    const float difference = 2 * (1 - match.ncc) * match.variance;
    noise = std::max(difference - dot(shift, pull), 0.3F * difference) + kLeastNoise +
            0.003F * match.variance;
    weight =
        its_weight * k::square(k::square(std::max(1 - noise / match.variance / 2, 0.0F))) / noise;
  }

  k::Vec2 place;  ///< from -1 to 1
  k::Mat2 structure;
  k::Vec2 pull;
  k::Vec2 shift;
  float noise;
  float weight;
};

/// How a small homography's unknowns move a place, across and down.
std::array<Unknowns, 2> jacobian(k::Vec2 place, float aspect) {
  const auto [x, y] = place;
  return {
      {{1, 0, x, 0, y, 0, -x * x, -x * y * aspect}, {0, 1, 0, y, 0, x, -x * y / aspect, -y * y}}};
}

float dot(const Unknowns& a, const Unknowns& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0F);
}

/// Least squares, in which patches that disagree with `guess`, if there is one, count less.
Unknowns fit(std::span<const Constraint> constraints, float aspect, const Unknowns& stiffness,
             const Unknowns* guess) {
  std::array<float, k::triangle(kUnknowns, 0)> matrix{};
  Unknowns target{};
  for (const Constraint& each : constraints) {
    const auto [across, down] = jacobian(each.place, aspect);
    float weight = each.weight;
    if (guess != nullptr) {
      const k::Vec2 miss = each.shift - k::Vec2{dot(across, *guess), dot(down, *guess)};
      weight /= 1 + 4 * dot(miss, each.structure * miss) / each.noise;
    }
    for (int row = 0; row < kUnknowns; ++row) {
      const k::Vec2 pulled = weight * (each.structure * k::Vec2{across[row], down[row]});
      target[row] += dot(pulled, each.shift);
      for (int column = 0; column <= row; ++column)
        matrix[k::triangle(row, column)] += dot(pulled, {across[column], down[column]});
    }
  }
  for (int i = 0; i < kUnknowns; ++i) matrix[k::triangle(i, i)] += stiffness[i];
  return k::solve<kUnknowns>(matrix, target);
}

}  // namespace

Reference::Reference(Device& device, Stream& stream, const Shot& shot, const k::Quad& corners,
                     k::Vec2 size, int pitch)
    : stream_{stream} {
  const auto side = [&](float wanted) {
    return 2 +
           pitch * std::max(k::nearest_int((wanted - 2) / static_cast<float>(pitch)), 16 / pitch);
  };
  const auto lay_out = [&](Arena& arena) {
    for (k::Plane* plane : {&first_, &blurred_, &now_})
      *plane = take_plane(arena, side(size.x), side(size.y));
  };
  memory_ = Arena{device.memory, lay_out};
  grid_ = k::grid_of(first_, pitch);
  matches_ = {device, std::size_t{1} * grid_.size()};
  weights_ = seen_at(corners, shot.whole());
  const k::Vec2 middle = 0.5F * k::as_vec2(first_.width, first_.height);
  for (const k::Plane& plane : {first_, blurred_})
    stream.run(k::Resample{make_sampler(shot.luma, from_pixels(corners), middle), plane});
}

k::Homography Reference::from_pixels(const k::Quad& corners) const {
  return onto(corners) * k::onto_unit_square(first_.width, first_.height);
}

std::vector<float> Reference::seen_at(const k::Quad& corners, const k::Plane& whole) const {
  const k::Homography map = from_pixels(corners);
  const float patch = k::kPatchSide * sides_of(corners).x / static_cast<float>(first_.width);
  std::vector<float> seen(grid_.size());
  for (int i = 0; i < grid_.size(); ++i)
    seen[i] = whole.contains(map(grid_.middle(i)), -patch / 2) ? 1 : 0;
  return seen;
}

void Reference::weigh(const std::function<float(k::Vec2)>& weight) {
  const k::Homography to_unit = k::onto_unit_square(first_.width, first_.height);
  for (int i = 0; i < grid_.size(); ++i) weights_[i] *= weight(to_unit(grid_.middle(i)));
}

void Reference::blur(const k::Quad& from, const k::Quad& to, float shutter) {
  stream_.run(k::Smear{first_, blurred_, inverted(from_pixels(to)) * from_pixels(from), shutter});
}

void Reference::compare(const Shot& shot, const k::Quad& corners) {
  const k::Vec2 middle = 0.5F * k::as_vec2(now_.width, now_.height);
  stream_.run(k::Resample{make_sampler(shot.luma, from_pixels(corners), middle), now_});
  stream_.run(k::ComparePatches{blurred_, now_, grid_, matches_.on_device()});
  matches_.fetch(stream_);
  compared_ = corners;
  seen_ = seen_at(corners, shot.whole());
}

float Reference::agreement() const {
  float agreeing = 0;
  float all = 0.1F;
  for (int i = 0; i < grid_.size(); ++i) {
    const k::PatchMatch& match = matches_.values()[i];
    const float weight = weights_[i] * texture_of(match);
    // An odd power, so that chance correlations cancel.
    agreeing += seen_[i] * weight * match.ncc * k::square(match.ncc);
    all += weight;
  }
  return std::max(agreeing / all, 0.0F);
}

float Reference::textured_share() const {
  const auto textured = std::ranges::count_if(
      matches_.values(), [](const auto& match) { return texture_of(match) > 0.5F; });
  return static_cast<float>(textured) / static_cast<float>(grid_.size());
}

k::Quad Reference::improved(bool tilts) const {
  const k::Vec2 half = 0.5F * k::as_vec2(first_.width, first_.height);
  const k::Homography to_unit = k::onto_unit_square(first_.width, first_.height);
  std::vector<Constraint> constraints;
  for (int i = 0; i < grid_.size(); ++i) {
    if (seen_[i] > 0 && matches_.values()[i].ncc > 0)
      constraints.emplace_back(matches_.values()[i], 2 * to_unit(grid_.middle(i)) - k::Vec2{1, 1},
                               weights_[i]);
  }
  // Where little is seen, the surface shifts rather than bends.
  const float bending = tilts ? 1 : 1e9F;
  const Unknowns stiffness{0.1F, 0.1F, 1, 1, bending, bending, bending, bending};
  const float aspect = half.x / half.y;
  Unknowns p = fit(constraints, aspect, stiffness, nullptr);
  for (int round = 0; round < 2; ++round) p = fit(constraints, aspect, stiffness, &p);

  const k::Homography step{{1 + p[2] / half.x, p[4] / half.x, p[0] / half.x,  //
                            p[5] / half.y, 1 + p[3] / half.y, p[1] / half.y,  //
                            p[6] / half.x, p[7] / half.y, 1}};
  return corners_of(onto(compared_) * k::scale_and_shift({0.5F, 0.5F}, {0.5F, 0.5F}) * step *
                    k::scale_and_shift({2, 2}, {-1, -1}));
}

}  // namespace flowtrack::objects
