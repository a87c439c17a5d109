// Single pictures: masks, images and pairs in, PNG out.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "device/picture.hpp"
#include "flowtrack/frame.hpp"
#include "media/location.hpp"

namespace flowtrack::media {

struct Mask {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;  ///< zero where the image is black or transparent

  [[nodiscard]] Frame frame() const {
    return {PixelFormat::gray, width, height, {pixels.data()}, {width}};
  }
};

Mask read_mask(const std::string& file);

/// Upright and on the host.
struct Image {
  Picture picture;  ///< `yuv420` or `nv12`
  Picture opacity;  ///< `gray`
};

/// Throws unless `file` holds one whole picture.
Image read_image(const std::string& file);

/// Two image files as one input. Throws if they differ in size.
Location image_pair(const std::string& first, const std::string& second);

/// From an `rgb`, `yuv420` or `nv12` host picture.
std::string encode_png(const Frame& picture);

/// From three 16-bit samples a pixel: red, green, blue.
std::string encode_png(std::span<const std::uint16_t> samples, int width, int height);

}  // namespace flowtrack::media
