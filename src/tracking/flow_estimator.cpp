#include "tracking/flow_estimator.hpp"

#include <algorithm>
#include <utility>

#include "kernels/dense/steps.hpp"

namespace flowtrack {
namespace {

namespace k = kernels;

constexpr int kLeastSide = 6;   ///< of the top level
constexpr int kReachAbove = 4;  ///< two patches, in pixels of the level above

}  // namespace

FlowEstimator::FlowEstimator(Device& device, int width, int height)
    : levels_{k::levels_down_to(width, height, kLeastSide)} {
  const std::size_t pixels = std::size_t{1} * width * height;
  const auto lay_out = [&](Arena& arena) {
    spare_ = arena.take<k::Vec2>(pixels);
    for (k::Vec2*& patches : patches_)
      patches =
          arena.take<k::Vec2>(std::size_t{1} * k::patches_along(width) * k::patches_along(height));
  };
  memory_ = Arena{device.memory, lay_out};
}

void FlowEstimator::estimate(const k::Pyramid& from, const k::Pyramid& to, k::Vec2* result,
                             Stream& stream) const {
  Vectors flow;
  for (int level = levels_ - 1; level >= 0; --level) {
    const k::Plane& first = from.level[level];
    const k::Plane& second = to.level[level];
    const Vectors patches = search(first, second, flow, level, stream);
    // The full size costs three times the rest together, and starts nearest to the answer.
    const int rounds = level == 0 ? 2 : 3;
    flow = {rounds % 2 == 0 ? result : spare_, first.width, first.height};
    stream.run(k::BlendPatches{first, second, patches, flow});
    for (int round = 0; round < rounds; ++round) {
      const Vectors refined{flow.values == result ? spare_ : result, flow.width, flow.height};
      stream.run(k::RefineFlow{first, second, std::exchange(flow, refined), refined});
    }
  }
}

FlowEstimator::Vectors FlowEstimator::search(const k::Plane& from, const k::Plane& to,
                                             Vectors above, int level, Stream& stream) const {
  Vectors patches{patches_[0], k::patches_along(from.width), k::patches_along(from.height)};
  Vectors spare{patches_[1], patches.width, patches.height};
  stream.run(k::SearchPatches{from, to, above, patches, true, kReachAbove});
  for (int reach = level == 0 ? 1 : 2; reach > 0; reach /= 2) {
    stream.run(k::SearchPatches{from, to, patches, spare, false, reach});
    std::swap(patches, spare);
  }
  return patches;
}

}  // namespace flowtrack
