#include "pipeline/uploader.hpp"

namespace flowtrack {

void Uploader::upload(media::InputFrame& frame) {
  if (in_colour_ || frame.luma.empty()) upload(frame.picture, in_colour_);
  upload(frame.luma, false);
  upload(frame.luma_as_before, false);
}

void Uploader::upload(Picture& picture, bool in_colour) {
  if (picture.empty() || picture.frame().on_gpu || device_.is_host()) return;
  auto room = std::ranges::find_if(rooms_, [](const Room& r) { return !r.resident.is_shared(); });
  if (room == rooms_.end()) room = rooms_.insert(room, {{}, {}, device_.make_fence()});
  room->uploaded->wait();  // a frame that was dropped may still be on its way
  const Frame& pinned = room->pinned.assign(
      in_colour ? picture.frame() : without_chroma(picture.frame()), device_.host_memory);
  room->resident.assign(pinned, device_.memory, *stream_);
  stream_->record(*room->uploaded);
  picture = room->resident.filled_by(*stream_);
}

}  // namespace flowtrack
