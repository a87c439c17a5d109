#include <fmt/ranges.h>

#include "objects/object_tracker.hpp"
#include "render/covers.hpp"
#include "support/backends.hpp"
#include "support/object_scenes.hpp"

namespace flowtrack::test {
namespace {

/// For each frame: where a box and a quad are, and the picture with them blurred and pinned.
std::vector<std::string> transcript(const std::string& device_name) {
  const ObjectScene scene{
      [](int frame) { return box(165 + 4.3F * static_cast<float>(frame), 50, 64, 70); }, true, 1,
      [](int frame) {
        return frame == 4 || frame == 5 ? cv::Rect{0, 0, 256, 192} : cv::Rect{};
      }};
  const auto device = make_device(device_name, 3);
  DeviceContext context{*device};
  const Picture image = scene.frame(30);
  const Pin pin{*device, image.frame(), without_chroma(image.frame()), {}};
  const Blur blur{*device};
  Picture resident;
  Picture drawn;
  ObjectTracker tracker{context, 256, 192};
  const auto stream = device->make_stream();
  std::vector<TrackedObject> visible;
  std::vector<LostObject> lost;
  std::vector<std::string> lines;
  for (int number = 0; number < 8; ++number) {
    const Picture picture = scene.frame(number);
    const Frame& frame = resident.assign(picture.frame(), device->memory, *stream);
    stream->finish();
    tracker.submit(frame);
    tracker.track(frame, visible, lost);
    for (const Shape shape : {Shape::box, Shape::quad}) {
      if (number == 0)
        visible.push_back(tracker.place({0, std::ssize(visible), shape, scene.corners(0)}, frame));
    }
    blur.hide(frame, visible, lost, *stream);
    for (const TrackedObject& object : visible) {
      pin.put(frame, object.corners, *stream);
      lines.push_back(fmt::format(
          "{} {} {}", number, std::bit_cast<std::array<float, 8>>(object.corners), object.quality));
    }
    drawn.assign(frame, device->host_memory, *stream);
    stream->finish();
    const std::string_view pixels{reinterpret_cast<const char*>(drawn.frame().planes[0]),
                                  256 * 192 * 3 / 2};
    lines.push_back(fmt::format("{} {} lost, hash {}", number, lost.size(),
                                std::hash<std::string_view>{}(pixels)));
  }
  return lines;
}

using ObjectKernels = OnFastDevice;
FT_RUN_ON(ObjectKernels, fast_devices());

TEST_P(ObjectKernels, GiveTheReferencesBytes) {
  const std::vector<std::string> expected = transcript("scalar");
  EXPECT_EQ(transcript(GetParam()), expected);
  EXPECT_TRUE(std::ranges::any_of(
      expected, [](const std::string& line) { return line.starts_with("5 2 lost"); }));
  EXPECT_TRUE(expected.back().starts_with("7 0 lost"));
}

}  // namespace
}  // namespace flowtrack::test
