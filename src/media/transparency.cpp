#include "media/transparency.hpp"

#include "media/filter_graph.hpp"

namespace flowtrack::media {

FramePtr blacken_transparent(FramePtr frame) {
  const AVPixFmtDescriptor& layout =
      *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame->format));
  if ((layout.flags & AV_PIX_FMT_FLAG_ALPHA) == 0) return frame;
  const int sample_bytes = layout.comp[0].depth > 8 ? 2 : 1;
  FilterGraph graph{*frame, {1, 1}, sample_bytes == 2 ? "format=rgba64" : "format=rgba"};
  graph.push(std::move(frame));
  frame = own(graph.pull({1, 1}).release());
  check(av_frame_make_writable(frame.get()), "cannot copy a frame");
  for (int y = 0; y < frame->height; ++y) {
    std::uint8_t* pixel = frame->data[0] + std::ptrdiff_t{y} * frame->linesize[0];
    for (int x = 0; x < frame->width; ++x, pixel += 4 * sample_bytes) {
      if ((pixel[3 * sample_bytes] | pixel[4 * sample_bytes - 1]) == 0)
        std::fill_n(pixel, 3 * sample_bytes, 0);
    }
  }
  return frame;
}

}  // namespace flowtrack::media
