#include "cli/screen.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"

namespace flowtrack::cli {
namespace {

template <class T>
T* checked(T* made) {
  if (made == nullptr) fail("cannot open a window: {}", SDL_GetError());
  return made;
}

/// The largest area of that proportion in the middle of `width` by `height`.
SDL_Rect fit(double proportion, int width, int height) {
  const int w =
      std::clamp(static_cast<int>(std::lround(height * proportion)), 1, std::max(width, 1));
  const int h =
      std::clamp(static_cast<int>(std::lround(width / proportion)), 1, std::max(height, 1));
  return {(width - w) / 2, (height - h) / 2, w, h};
}

}  // namespace

Screen::Library::Library() {
  SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
  SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
  SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
  // Left to itself, SDL would open a window that nobody can see.
  const bool has_display = std::ranges::any_of(
      std::array{"DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"}, [](const char* name) {
        const char* value = SDL_getenv(name);
        return value != nullptr && *value != '\0';
      });
  const bool opened = has_display && SDL_Init(SDL_INIT_VIDEO) == 0;
  if (!opened || (SDL_getenv("SDL_VIDEODRIVER") == nullptr &&
                  std::string_view{SDL_GetCurrentVideoDriver()} == "offscreen")) {
    SDL_Quit();
    fail("there is no display for a window; write a video with -o FILE.mp4 instead");
  }
}

Screen::Screen(std::string title) : title_{std::move(title)} {}

void Screen::open(const Frame& picture, double proportion) {
  width_ = picture.width;
  height_ = picture.height;
  SDL_Rect desktop{0, 0, 1920, 1080};
  SDL_GetDisplayUsableBounds(0, &desktop);
  constexpr int kLeastHeight = 360;
  const SDL_Rect size = fit(proportion, desktop.w * 9 / 10,
                            std::min(std::max(height_, kLeastHeight), desktop.h * 9 / 10));
  window_.reset(
      checked(SDL_CreateWindow(title_.c_str(), SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                               size.w, size.h, SDL_WINDOW_RESIZABLE | SDL_WINDOW_HIDDEN)));
  renderer_.reset(checked(SDL_CreateRenderer(window_.get(), -1, 0)));
  SDL_ShowWindow(window_.get());  // only now, as making a renderer may replace it
  SDL_SetYUVConversionMode(picture.colour.full_range ? SDL_YUV_CONVERSION_JPEG
                           : picture.colour.matrix == ColourMatrix::bt601
                               ? SDL_YUV_CONVERSION_BT601
                               : SDL_YUV_CONVERSION_BT709);
}

void Screen::upload(const Frame& picture) {
  const bool planar = picture.format == PixelFormat::yuv420;
  if (std::exchange(format_, picture.format) != picture.format) {
    texture_.reset(checked(SDL_CreateTexture(renderer_.get(),
                                             planar ? SDL_PIXELFORMAT_IYUV : SDL_PIXELFORMAT_NV12,
                                             SDL_TEXTUREACCESS_STREAMING, width_, height_)));
  }
  const auto& planes = picture.planes;
  const auto stride = [&](int plane) { return static_cast<int>(picture.strides[plane]); };
  if (planar) {
    SDL_UpdateYUVTexture(texture_.get(), nullptr, planes[0], stride(0), planes[1], stride(1),
                         planes[2], stride(2));
  } else {
    SDL_UpdateNVTexture(texture_.get(), nullptr, planes[0], stride(0), planes[1], stride(1));
  }
}

void Screen::show(const Frame& picture, double sample_aspect, std::span<const Vec2> marks,
                  std::span<const Corners> boxes) {
  const double proportion = sample_aspect * picture.width / picture.height;
  if (!window_) open(picture, proportion);
  upload(picture);
  int width = 0;
  int height = 0;
  SDL_GetWindowSize(window_.get(), &width, &height);
  area_ = fit(proportion, width, height);

  SDL_Renderer* renderer = renderer_.get();
  SDL_SetRenderDrawColor(renderer, 0, 0, 0, 255);
  SDL_RenderClear(renderer);
  SDL_RenderCopy(renderer, texture_.get(), nullptr, &area_);
  SDL_SetRenderDrawColor(renderer, 255, 255, 0, 255);
  const auto in_window = [&](Vec2 place) {
    return SDL_Point{area_.x + static_cast<int>((place.x + 0.5) * area_.w / width_),
                     area_.y + static_cast<int>((place.y + 0.5) * area_.h / height_)};
  };
  for (const auto& [a, b, c, d] : boxes) {
    const std::array outline{in_window(a), in_window(b), in_window(c), in_window(d), in_window(a)};
    SDL_RenderDrawLines(renderer, outline.data(), outline.size());
  }
  for (const Vec2 mark : marks) {
    constexpr int kArm = 7;
    const auto [x, y] = in_window(mark);
    SDL_RenderDrawLine(renderer, x - kArm, y, x + kArm, y);
    SDL_RenderDrawLine(renderer, x, y - kArm, x, y + kArm);
  }
  SDL_RenderPresent(renderer);
}

Vec2 Screen::to_picture(int x, int y) const {
  return {static_cast<float>((x - area_.x + 0.5) * width_ / area_.w - 0.5),
          static_cast<float>((y - area_.y + 0.5) * height_ / area_.h - 0.5)};
}

}  // namespace flowtrack::cli
