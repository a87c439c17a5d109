#include "tracking/channel_mixer.hpp"

#include <cmath>

#include "kernels/points/steps.hpp"
#include "render/colour.hpp"

namespace flowtrack {
namespace {

using kernels::ColourPicture;
using kernels::Mixture;

/// `zero` is the level of the second and third components at which they add nothing.
Mixture mixture(std::array<double, 3> weights, int zero) {
  Mixture fixed;
  for (int i = 0; i < 3; ++i)
    fixed.weights[i] = static_cast<int>(std::lround(std::ldexp(weights[i], Mixture::kBits)));
  fixed.bias = (1 << (Mixture::kBits - 1)) - zero * (fixed.weights[1] + fixed.weights[2]);
  return fixed;
}

ColourPicture packed_picture(const Frame& frame) {
  const int red = frame.format == PixelFormat::rgb ? 0 : 2;
  const auto component = [&](int offset) {
    return ColourPicture::Component{frame.planes[0] + offset, frame.strides[0], 3};
  };
  const Rgb luma = luma_weights(ColourMatrix::bt601);
  return {{component(red), component(1), component(2 - red)},
          {mixture({luma.red, luma.green, luma.blue}, 0), mixture({1, 0, 0}, 0),
           mixture({0, 1, 0}, 0), mixture({0, 0, 1}, 0)},
          frame.width,
          frame.height};
}

/// The channels keep the range of the picture's luma.
ColourPicture planar_picture(const Frame& frame) {
  using Component = ColourPicture::Component;
  const bool interleaved = frame.format == PixelFormat::nv12;
  const Component cb{frame.planes[1], frame.strides[1], interleaved ? 2 : 1, 1};
  const Component cr = interleaved ? Component{cb.origin + 1, cb.stride, 2, 1}
                                   : Component{frame.planes[2], frame.strides[2], 1, 1};
  const Rgb luma = luma_weights(frame.colour.matrix);
  const double range = frame.colour.full_range ? 1 : 219.0 / 224;
  const double red = 2 * (1 - luma.red) * range;
  const double blue = 2 * (1 - luma.blue) * range;
  constexpr int kZero = 128;
  return {{Component{frame.planes[0], frame.strides[0]}, cb, cr},
          {mixture({1, 0, 0}, kZero), mixture({1, 0, red}, kZero),
           mixture({1, -blue * luma.blue / luma.green, -red * luma.red / luma.green}, kZero),
           mixture({1, blue, 0}, kZero)},
          frame.width,
          frame.height};
}

}  // namespace

ChannelMixer::ChannelMixer(Device& device, Channel channel, Stream& stream)
    : device_{device},
      is_undecided_{channel == Channel::automatic},
      channel_{device.memory.allocate<int>(1)} {
  const auto number = static_cast<int>(is_undecided_ ? Channel::luma : channel);
  stream.copy(channel_.data(), &number, 1);
  stream.finish();
}

const Frame& ChannelMixer::mix(const Frame& frame, std::int64_t index, const kernels::State& state,
                               bool places_points, Stream& stream) {
  if (frame.format == PixelFormat::gray) return frame;
  const bool packed = frame.format == PixelFormat::rgb || frame.format == PixelFormat::bgr;
  const ColourPicture picture = packed ? packed_picture(frame) : planar_picture(frame);
  if (is_undecided_ && (index == 0 || places_points)) {
    stream.run(kernels::ChooseChannel{picture, state, channel_.data()});
    is_undecided_ = !places_points;
  }
  gray_.reshape({PixelFormat::gray, frame.width, frame.height}, device_.memory);
  stream.run(kernels::MixChannel{picture, channel_.data(), as_plane(gray_.frame())});
  return gray_.frame();
}

}  // namespace flowtrack
