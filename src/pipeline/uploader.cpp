#include "pipeline/uploader.hpp"

namespace flowtrack {

void Uploader::upload(media::InputFrame& frame) {
  if (in_colour_ || frame.luma.empty()) upload(frame.picture, in_colour_);
  upload(frame.luma, false);
  upload(frame.luma_as_before, false);
}

void Uploader::upload(Picture& picture, bool in_colour) {
  if (picture.empty() || picture.frame().on_gpu || device_.is_host()) return;
  const Frame wanted = in_colour ? picture.frame() : without_chroma(picture.frame());
  const auto copies =
      std::make_shared<std::pair<Picture, Picture>>(pinned_.take(wanted), resident_.take(wanted));
  const auto& [pinned, resident] = *copies;
  copy_frame(pinned.frame(), wanted);
  copy_frame(resident.frame(), pinned.frame(), *stream_);
  picture = Picture{resident.frame(), copies}.filled_by(*stream_);
}

}  // namespace flowtrack
