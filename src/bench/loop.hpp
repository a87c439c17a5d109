#pragma once

#include <vector>

#include "demo/scene.hpp"
#include "device/picture.hpp"
#include "media/input.hpp"

namespace flowtrack::bench {

/// A few frames, held in host and in device memory and played over and over.
class Loop {
 public:
  static Loop from_demo(int width, int height, Device& device);
  static Loop from_input(const media::Location& location, const ReadOptions& options,
                         Device& device, const Stop& stop);

  [[nodiscard]] int width() const { return host_.front().frame().width; }
  [[nodiscard]] int height() const { return host_.front().frame().height; }
  [[nodiscard]] int size() const { return static_cast<int>(host_.size()); }

  /// Which frame is shown at `step`. It plays forth and back, so there is never a jump.
  [[nodiscard]] int frame_at(int step) const;
  /// Untimed luma, so that they can be repeated.
  [[nodiscard]] Frame on_host(int step) const;
  [[nodiscard]] Frame on_device(int step) const;
  /// On the device.
  [[nodiscard]] Frame in_colour(int step) const;

  /// Null unless it is the demo, whose motion is known.
  [[nodiscard]] const DemoScene* truth() const { return scene_ ? &*scene_ : nullptr; }

 private:
  void add(const Frame& tracked, const Frame& picture, Device& device, Stream& stream);

  std::vector<Picture> host_;
  std::vector<Picture> device_;
  std::vector<Picture> colour_;
  std::optional<DemoScene> scene_;
};

}  // namespace flowtrack::bench
