#include "bench/loop.hpp"

#include "core/fail.hpp"

namespace flowtrack::bench {
namespace {

/// At 1080p, more than fits in a GPU's cache.
constexpr int kFrames = 32;

}  // namespace

Loop Loop::from_demo(int width, int height, Device& device) {
  Loop clip;
  DemoScene& scene = clip.scene_.emplace(width, height);
  const auto stream = device.make_stream();
  for (int index = 0; index < kFrames; ++index) {
    const Frame frame = scene.render(index);
    clip.add(frame, frame, device, *stream);
  }
  return clip;
}

Loop Loop::from_input(const media::Location& location, const ReadOptions& options, Device& device,
                      const Stop& stop) {
  media::Input input{location, {options}, stop};
  Loop clip;
  const auto stream = device.make_stream();
  for (media::InputFrame frame; clip.size() < kFrames && input.read(frame);)
    clip.add(frame.tracked(), frame.picture.frame(), device, *stream);
  if (clip.size() < 2) fail("{} has fewer than two frames", location.name);
  return clip;
}

void Loop::add(const Frame& tracked, const Frame& picture, Device& device, Stream& stream) {
  Frame luma = without_chroma(tracked);
  luma.time.reset();
  const Frame& pinned = host_.emplace_back().assign(luma, device.host_memory);
  if (!device.is_host()) device_.emplace_back().assign(pinned, device.memory, stream);
  colour_.emplace_back().assign(picture, device.memory, stream);
  stream.finish();
}

int Loop::frame_at(int step) const {
  const int phase = step % (2 * size() - 2);
  return phase < size() ? phase : 2 * size() - 2 - phase;
}

Frame Loop::on_host(int step) const { return host_[frame_at(step)].frame(); }

Frame Loop::in_colour(int step) const {
  Frame frame = colour_[frame_at(step)].frame();
  frame.time.reset();
  return frame;
}

Frame Loop::on_device(int step) const {
  return device_.empty() ? on_host(step) : device_[frame_at(step)].frame();
}

}  // namespace flowtrack::bench
