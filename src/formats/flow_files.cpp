#include "formats/flow_files.hpp"

#include <bit>
#include <cmath>

namespace flowtrack {

static_assert(std::endian::native == std::endian::little);

std::string flo_header(const FlowField& flow) {
  const auto size =
      std::bit_cast<std::array<char, 8>>(std::array<std::int32_t, 2>{flow.width, flow.height});
  return std::string{"PIEH"}.append(size.data(), size.size());
}

std::string_view flo_body(const FlowField& flow) {
  return {reinterpret_cast<const char*>(flow.vectors.data()), flow.vectors.size() * sizeof(Vec2)};
}

std::vector<std::uint16_t> kitti_samples(const FlowField& flow) {
  constexpr float kLongest = 511.99F;  // what 16 bits hold, at 64 steps a pixel
  std::vector<std::uint16_t> samples;
  samples.reserve(3 * flow.vectors.size());
  for (std::size_t i = 0; i < flow.vectors.size(); ++i) {
    const auto [x, y] = flow.vectors[i];
    const bool fits = std::abs(x) <= kLongest && std::abs(y) <= kLongest;
    for (const float value : {x, y})
      samples.push_back(static_cast<std::uint16_t>(32768 + (fits ? std::lrint(64 * value) : 0)));
    samples.push_back(fits ? flow.valid[i] : 0);
  }
  return samples;
}

}  // namespace flowtrack
