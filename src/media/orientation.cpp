#include "media/orientation.hpp"

#include <array>
#include <cmath>
#include <cstring>

namespace flowtrack::media {

Orientation orientation_of(const Description& description, const AVFrame* frame) {
  std::array<std::int32_t, 9> matrix{1, 0, 0, 0, 1};
  const auto stored = description.side_data.find(AV_PKT_DATA_DISPLAYMATRIX);
  const AVFrameSideData* own =
      frame != nullptr ? av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX) : nullptr;
  if (stored != description.side_data.end() && stored->second.size() >= sizeof matrix) {
    std::memcpy(matrix.data(), stored->second.data(), sizeof matrix);
  } else if (own != nullptr && own->size >= sizeof matrix) {
    std::memcpy(matrix.data(), own->data, sizeof matrix);
  }

  // Stored (x, y) is shown at (a x + c y, b x + d y).
  const double a = matrix[0];
  const double b = matrix[1];
  const double c = matrix[3];
  const double d = matrix[4];
  constexpr double kSquare = 0.02;  // about a degree
  const bool swaps = std::abs(a) < kSquare * std::abs(b);
  if (!swaps && std::abs(b) > kSquare * std::abs(a)) {
    return {fmt::format("{},rotate={}", a * d < b * c ? ",vflip" : "", std::atan2(b, a))};
  }
  return {{}, swaps, (swaps ? c : a) < 0, (swaps ? b : d) < 0};
}

}  // namespace flowtrack::media
