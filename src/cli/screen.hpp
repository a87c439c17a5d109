#pragma once

#include <SDL.h>

#include <memory>
#include <span>
#include <string>

#include "flowtrack/objects.hpp"

namespace flowtrack::cli {

/// A resizable SDL window that shows YUV pictures in their own proportions.
class Screen {
 public:
  /// Throws, naming the way out, if there is no display. The window opens with the first picture.
  explicit Screen(std::string title);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;

  /// `marks` are drawn as small crosses, and `boxes` as outlines.
  void show(const Frame& picture, double sample_aspect, std::span<const Vec2> marks,
            std::span<const Corners> boxes);

  /// The picture's coordinates of a place in the window.
  [[nodiscard]] Vec2 to_picture(int x, int y) const;
  /// Window pixels to one of the picture's.
  [[nodiscard]] float zoom() const {
    return static_cast<float>(area_.h) / static_cast<float>(height_);
  }

 private:
  struct Library {
    Library();
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library() { SDL_Quit(); }
  };
  template <class T>
  using Owned = std::unique_ptr<T, void (*)(T*)>;

  void open(const Frame& picture, double proportion);
  void upload(const Frame& picture);

  Library library_;
  std::string title_;
  int width_ = 1;
  int height_ = 1;
  PixelFormat format_ = PixelFormat::gray;
  SDL_Rect area_{0, 0, 1, 1};  ///< of the window, where the picture is
  Owned<SDL_Window> window_{nullptr, SDL_DestroyWindow};
  Owned<SDL_Renderer> renderer_{nullptr, SDL_DestroyRenderer};
  Owned<SDL_Texture> texture_{nullptr, SDL_DestroyTexture};
};

}  // namespace flowtrack::cli
