// The built-in scene: planets drifting past a nebula, with exactly known motion.
#pragma once

#include <memory>
#include <optional>

#include "flowtrack/frame.hpp"
#include "flowtrack/media_options.hpp"

namespace flowtrack {

class DemoScene {
 public:
  static constexpr int kFrameRate = 30;
  static constexpr Size kUsualSize{1280, 720};
  static constexpr int kFrames = 240;  ///< after these it repeats

  /// At any size it shows the same view.
  DemoScene(int width, int height);
  DemoScene(DemoScene&&) noexcept;
  DemoScene& operator=(DemoScene&&) noexcept;
  ~DemoScene();

  /// A yuv420 host frame, valid until the next call.
  Frame render(int index);

  /// Where the thing that frame `from` shows at `position` is in frame `to`, if it can be seen.
  [[nodiscard]] std::optional<Vec2> follow(Vec2 position, int from, int to) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace flowtrack
