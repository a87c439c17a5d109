#pragma once

#include <map>

#include "flowtrack/options.hpp"
#include "render/sticker.hpp"

namespace flowtrack {

/// What the points' colours mean, in the bottom right corner of pictures of one size.
class Legend {
 public:
  /// On a YUV host picture. Colours by id mean nothing, and a small picture has no room.
  void draw(const Frame& canvas, Colouring colouring);

 private:
  std::map<Colouring, Sticker> stickers_;
};

}  // namespace flowtrack
