#include "objects/layers.hpp"

#include <optional>
#include <vector>

namespace flowtrack::objects {
namespace {

namespace k = kernels;
using Samples = std::vector<k::FlowSample>;

/// Every `step`th, with its weight times `factor` of it, unless little is left.
Samples weighted(std::span<const k::FlowSample> samples, std::size_t step, const auto& factor) {
  constexpr float kLittle = 0.02F;
  Samples kept;
  kept.reserve(samples.size());
  for (std::size_t i = 0; i < samples.size(); i += step) {
    k::FlowSample sample = samples[i];
    sample.weight *= factor(sample);
    if (sample.weight > kLittle) kept.push_back(sample);
  }
  return kept;
}

/// A mean would lie between two motions, and belong to neither.
k::Vec2 commonest_flow(const Samples& samples, float spread) {
  constexpr std::size_t kCandidates = 12;
  constexpr std::size_t kVoters = 100;
  k::Vec2 best;
  float most = 0;
  for (std::size_t i = 0; i < samples.size(); i += 1 + samples.size() / kCandidates) {
    float votes = 0;
    for (std::size_t j = 0; j < samples.size(); j += 1 + samples.size() / kVoters)
      votes += samples[j].weight * (1 - unlikeness(samples[j].flow - samples[i].flow, spread));
    if (votes > most) best = samples[i].flow;
    most = std::max(most, votes);
  }
  return best;
}

/// One round of least squares, in which what `guess` misses counts less.
k::Layer refit(const Samples& samples, const k::Layer& guess, float spread) {
  std::array<float, 6> normal{};
  std::array<float, 3> across{};
  std::array<float, 3> down{};
  for (const k::FlowSample& sample : samples) {
    const float weight =
        sample.weight * k::square(1 - unlikeness(sample.flow - guess(sample.place), 2 * spread));
    const std::array terms{1.0F, sample.place.x - k::kCutOutMiddle,
                           sample.place.y - k::kCutOutMiddle};
    for (int row = 0; row < 3; ++row) {
      across[row] += weight * terms[row] * sample.flow.x;
      down[row] += weight * terms[row] * sample.flow.y;
      for (int column = 0; column <= row; ++column)
        normal[k::triangle(row, column)] += weight * terms[row] * terms[column];
    }
  }
  for (const int row : {1, 2}) normal[k::triangle(row, row)] += k::box::kStiffness * normal[0];
  const auto x = k::solve<3>(normal, across);
  const auto y = k::solve<3>(normal, down);
  return {{x[0], y[0]}, {x[1], x[2], y[1], y[2]}};
}

std::optional<k::Layer> fit(const Samples& samples, float spread, std::size_t least_samples) {
  if (samples.size() < least_samples) return {};
  k::Layer layer{commonest_flow(samples, 2 * spread)};
  for (const float slack : {2.0F, 1.0F, 1.0F}) layer = refit(samples, layer, slack * spread);
  return layer;
}

}  // namespace

Layers fit_layers(std::span<const k::FlowSample> samples, k::Vec2 expected) {
  using namespace k::box;
  using Sample = k::FlowSample;
  constexpr std::size_t kFewest = 4;
  constexpr std::size_t kFewestOfAnotherGround = 40;
  const Samples around = weighted(
      samples, 2, [](const Sample& each) { return k::square(k::square(1 - each.belonging)); });
  const k::Layer ground = fit(around, kGroundSpread, kFewest).value_or(k::Layer{expected});
  const auto off_ground = [&](const Sample& each) {
    return unlikeness(each.flow - ground(each.place), 2 * kGroundSpread);
  };

  const Samples own = weighted(samples, 1, [&](const Sample& each) {
    return k::square(each.belonging) * k::mix(off_ground(each), 1, kGroundLike) *
           (1 - unlikeness(each.flow - expected, kSurprise));
  });
  const k::Layer thing = fit(own, kThingSpread, kFewest).value_or(k::Layer{expected});

  const Samples rest = weighted(around, 1, [&](const Sample& each) {
    return off_ground(each) > 0.5F && !within(each.flow, thing(each.place), kThingSpread) ? 1.0F
                                                                                          : 0;
  });
  return {thing, {ground, fit(rest, kGroundSpread, kFewestOfAnotherGround).value_or(ground)}};
}

}  // namespace flowtrack::objects
