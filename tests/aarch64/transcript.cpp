// Prints every bit that the library makes of a scene, and names the device on standard error.
// The scene is made of whole numbers alone, so that it is the same on every processor.

#include <cstdio>
#include <flowtrack/flow.hpp>
#include <flowtrack/tracker.hpp>
#include <span>

namespace {

using namespace flowtrack;

constexpr int kWidth = 200;
constexpr int kHeight = 150;
constexpr int kFrames = 16;
constexpr int kSubpixels = 16;

/// Random levels on a grid of that pitch, and slopes between them.
int smooth_noise(int x, int y, int pitch, unsigned seed) {
  const auto at = [&](int right, int down) {
    const unsigned place = (x / pitch + right) * 73856093U ^ (y / pitch + down) * 19349663U ^ seed;
    const int weight =
        (right != 0 ? x % pitch : pitch - x % pitch) * (down != 0 ? y % pitch : pitch - y % pitch);
    return weight * static_cast<int>((place ^ place >> 13) * 2654435761U >> 24);
  };
  return (at(0, 0) + at(1, 0) + at(0, 1) + at(1, 1)) / (pitch * pitch);
}

/// A background that slides and shears, a box that crosses it, a change of exposure, and a cut.
std::vector<std::uint8_t> yuv_picture(int frame) {
  std::vector<std::uint8_t> pixels(kWidth * kHeight * 3 / 2, 128);
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const bool in_box = x >= 11 * frame && x < 11 * frame + 40 && y >= 30 && y < 90;
      const int u =
          9000 + kSubpixels * (in_box ? x - 11 * frame : x) + (in_box ? 0 : frame * (23 + y / 16));
      const int v = 9000 + kSubpixels * y - (in_box ? 0 : frame * 9);
      const unsigned seed = in_box ? 1 : frame < 14 ? 2 : 0x5EED0000;
      const int level =
          (smooth_noise(u, v, 5 * kSubpixels, seed) + smooth_noise(u, v, 17 * kSubpixels, seed)) /
          2;
      pixels[y * kWidth + x] = frame < 7 ? level : level * 3 / 4 + 20;
    }
  }
  return pixels;
}

Canvas canvas_of(std::vector<std::uint8_t>& pixels) {
  const std::array<std::uint8_t*, 3> planes{pixels.data(), &pixels[kWidth * kHeight]};
  const std::array<std::ptrdiff_t, 3> strides{kWidth, kWidth};
  return {{PixelFormat::nv12, kWidth, kHeight, {planes[0], planes[1]}, strides}, planes, strides};
}

template <class T>
void print_hash(const char* what, const std::vector<T>& values) {
  unsigned long long hash = 0;
  for (const std::byte byte : std::as_bytes(std::span{values}))
    hash = (hash ^ std::to_integer<unsigned>(byte)) * 1099511628211U;
  std::printf("%s %llx\n", what, hash);
}

void print_tracks(const char* preset_name) {
  TrackerOptions options = preset(preset_name);
  options.max_points = 60;
  Tracker tracker{options, {Backend::cpu, 0, 2}};
  std::fprintf(stderr, "%s\n", tracker.device_name().c_str());
  tracker.add_point({20.25F, 60.5F});
  TrackedFrame result;
  for (int frame = 0; frame < kFrames; ++frame) {
    std::vector<std::uint8_t> pixels = yuv_picture(frame);
    const Canvas canvas = canvas_of(pixels);
    tracker.submit(canvas.background, &canvas);
    tracker.collect(result);
    for (const Track& track : result) {
      std::printf("track %d %d %a %a %a %a %a\n", frame, static_cast<int>(track.id),
                  track.position.x, track.position.y, track.velocity.x, track.velocity.y,
                  track.quality);
    }
    for (const Event& event : result.events)
      std::printf("event %d %d %d\n", frame, static_cast<int>(event.id),
                  static_cast<int>(event.kind));
    print_hash("drawing", pixels);
  }
}

void print_flow() {
  DenseFlow dense{{.validity = true}, {Backend::cpu, 0, 2}};
  for (int frame = 5; frame < 8; ++frame) {
    std::vector<std::uint8_t> pixels = yuv_picture(frame);
    const FlowField& flow = dense.next(canvas_of(pixels).background);
    print_hash("flow", flow.vectors);
    print_hash("valid", flow.valid);
  }
}

}  // namespace

int main() {
  print_tracks("accurate");
  print_tracks("classic");
  print_flow();
}
