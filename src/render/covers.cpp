#include "render/covers.hpp"

#include <opencv2/imgproc.hpp>

#include "kernels/drawing/steps.hpp"
#include "kernels/image/steps.hpp"
#include "render/sticker.hpp"

namespace flowtrack {
namespace {

namespace k = kernels;

/// By `margin` of its sides, or as much less as keeps it well short of its horizon.
k::Quad grown(const k::Quad& quad, float margin) {
  constexpr int kTries = 8;
  for (int i = 0; i < kTries; ++i, margin /= 2) {
    if (winding_of(corners_of(onto(quad), 2 * margin)) == winding_of(quad))
      return corners_of(onto(quad), margin);
  }
  return quad;
}

/// A plane of a canvas, and where a quad lies in it.
struct Target {
  k::Plane plane;
  int step;
  k::Quad quad;

  /// `level` and `opacity` each make a Sampler of the map from the plane to the unit square.
  void paste(k::Vec2 steepness, const auto& level, const auto& opacity, Stream& stream) const {
    const k::Homography to_unit = inverted(onto(quad));
    const k::Quad outer = grown(quad, 0.5F / std::min(steepness.x, steepness.y));
    const auto [left, right] = std::minmax({outer[0].x, outer[1].x, outer[2].x, outer[3].x});
    const auto [top, bottom] = std::minmax({outer[0].y, outer[1].y, outer[2].y, outer[3].y});
    const auto within = [](float place, int side) {
      return static_cast<int>(std::min(std::max(0.0F, place), static_cast<float>(side)));
    };
    const k::Rect area{within(left, plane.width), within(top, plane.height),
                       within(right + 1, plane.width), within(bottom + 1, plane.height)};
    if (area.area() > 0)
      stream.run(k::Paste{plane, step, area, to_unit, steepness, level(to_unit), opacity(to_unit)});
  }
};

std::array<Target, 3> targets_of(const Frame& canvas, const k::Quad& quad) {
  const k::Yuv yuv = as_yuv(canvas);
  const k::Quad halved = corners_of(k::luma_to_chroma() * onto(quad));
  return {
      {{yuv.luma, 1, quad}, {yuv.cb, yuv.chroma_step, halved}, {yuv.cr, yuv.chroma_step, halved}}};
}

k::Homography onto_unit_square(const k::Plane& plane) {
  return k::onto_unit_square(plane.width, plane.height);
}

/// Y, Cb and Cr at full size.
cv::Mat unpack(const Frame& picture) {
  const k::Yuv yuv = as_yuv(picture);
  cv::Mat3b all(picture.height, picture.width);
  for (int y = 0; y < all.rows; ++y) {
    for (int x = 0; x < all.cols; ++x) {
      const int column = x / 2 * yuv.chroma_step;
      all(y, x) = {*yuv.luma.at(x, y), *yuv.cb.at(column, y / 2), *yuv.cr.at(column, y / 2)};
    }
  }
  return all;
}

}  // namespace

Blur::Blur(Device& device) {
  const auto lay_out = [&](Arena& arena) {
    fine_ = take_plane(arena, 48, 48);
    coarse_ = take_plane(arena, 8, 8);
    smooth_ = take_plane(arena, 23, 23);
  };
  memory_ = Arena{device.memory, lay_out};
}

void Blur::hide(const Frame& canvas, std::span<const TrackedObject> visible,
                std::span<const LostObject> lost, Stream& stream) const {
  // In the object's sides.
  constexpr float kMargin = 0.14F;
  constexpr float kGrowth = 0.015F;
  constexpr float kMostMargin = 0.4F;
  constexpr int kPatience = 60;
  for (const TrackedObject& object : visible)
    blur(canvas, as_quad(object.corners), kMargin, stream);
  for (const LostObject& object : lost) {
    if (object.frames_lost <= kPatience)
      blur(canvas, as_quad(object.corners),
           std::min(kMargin + kGrowth * static_cast<float>(object.frames_lost), kMostMargin),
           stream);
  }
}

void Blur::blur(const Frame& canvas, const k::Quad& object, float margin, Stream& stream) const {
  const k::Quad quad = grown(object, margin);
  // Its soft edge lies within the margin, however narrow that has come out.
  const k::Vec2 near = inverted(onto(quad))(object[0]);
  const k::Vec2 far = inverted(onto(quad))(object[2]);
  const float steepness = 1.5F / std::max(std::min({near.x, near.y, 1 - far.x, 1 - far.y}), 1e-4F);
  const auto resample = [&](const k::Plane& from, int step, const k::Homography& from_unit,
                            const k::Plane& to) {
    stream.run(
        k::Resample{make_sampler({&from, 1}, from_unit * onto_unit_square(to), {}, step, 6), to});
  };
  for (const Target& target : targets_of(canvas, quad)) {
    resample(target.plane, target.step, onto(target.quad), fine_);
    resample(fine_, 1, inverted(onto_unit_square(fine_)), coarse_);
    resample(coarse_, 1, inverted(onto_unit_square(coarse_)), smooth_);
    const auto level = [&](const k::Homography& to_unit) {
      return k::Sampler{smooth_, 1, inverted(onto_unit_square(smooth_)) * to_unit};
    };
    target.paste(
        {steepness, steepness}, level,
        [](const k::Homography& /*to_unit*/) { return k::Sampler{}; }, stream);
  }
}

Pin::Pin(Device& device, const Frame& picture, const Frame& opacity, ColourCoding coding) {
  cv::Mat levels;
  cv::transform(unpack(picture), levels,
                (yuv_from_rgb(coding) * yuv_from_rgb(picture.colour).inv()).get_minor<3, 4>(0, 0));
  std::vector<cv::Mat> planes;
  cv::split(levels, planes);
  const cv::Mat alpha{opacity.height, opacity.width, CV_8U, writable(opacity, 0),
                      static_cast<std::size_t>(opacity.strides[0])};
  for (cv::Mat& plane : planes) plane = plane.mul(alpha, 1.0 / 255);
  planes.push_back(alpha.clone());

  const auto lay_out = [&](Arena& arena) {
    for (k::Pyramid& pyramid : planes_)
      pyramid = take_pyramid(arena, picture.width, picture.height,
                             k::levels_down_to(picture.width, picture.height, 4));
  };
  memory_ = Arena{device.memory, lay_out};
  const auto resident = device.memory.allocate<std::uint8_t>(alpha.total());
  const auto stream = device.make_stream();
  for (std::size_t i = 0; i < planes.size(); ++i) {
    stream->copy(resident.data(), planes[i].data, resident.size());
    stream->build_pyramid({resident.data(), picture.width}, {}, planes_[i]);
  }
  stream->finish();
}

void Pin::put(const Frame& canvas, const Corners& corners, Stream& stream) const {
  const k::Homography from_unit = inverted(onto_unit_square(planes_[0].level[0]));
  for (int plane = 0; const Target& target : targets_of(canvas, as_quad(corners))) {
    const auto of = [&](const k::Pyramid& pyramid) {
      return [&](const k::Homography& to_unit) {
        return make_sampler(pyramid, from_unit * to_unit, centre_of(target.quad));
      };
    };
    target.paste(sides_of(target.quad), of(planes_[plane++]), of(planes_.back()), stream);
  }
}

}  // namespace flowtrack
