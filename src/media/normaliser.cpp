#include "media/normaliser.hpp"

#include "media/compat.hpp"
#include "media/orientation.hpp"

namespace flowtrack::media {
namespace {

/// NVDEC's frames are NV12.
const AVPixFmtDescriptor& layout_of(const AVFrame& frame) {
  return *av_pix_fmt_desc_get(
      frame.format == AV_PIX_FMT_CUDA ? AV_PIX_FMT_NV12 : static_cast<AVPixelFormat>(frame.format));
}

bool is_yuv(const AVFrame& frame) {
  const AVPixFmtDescriptor& layout = layout_of(frame);
  return layout.nb_components >= 3 &&
         (layout.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) == 0;
}

bool has_colour(const AVFrame& frame) {
  return layout_of(frame).nb_components >= 3 || (layout_of(frame).flags & AV_PIX_FMT_FLAG_PAL) != 0;
}

/// Gray is full range whatever its tag, as it is to FFmpeg and so to players.
bool is_full_range(const AVFrame& frame) {
  return !is_yuv(frame) || frame.color_range == AVCOL_RANGE_JPEG ||
         std::string_view{layout_of(frame).name}.starts_with("yuvj");
}

int bits_of(const AVFrame& frame) {
  const AVPixFmtDescriptor& layout = layout_of(frame);
  return (layout.flags & AV_PIX_FMT_FLAG_BAYER) != 0 ? av_get_bits_per_pixel(&layout)
                                                     : layout.comp[0].depth;
}

/// Players take untagged HD as BT.709 and SD as BT.601.
AVColorSpace matrix_of(const AVFrame& frame, int width, int height) {
  const AVColorSpace tag = frame.colorspace;
  if (is_yuv(frame) && tag != AVCOL_SPC_UNSPECIFIED && tag != AVCOL_SPC_RGB &&
      tag != AVCOL_SPC_RESERVED)
    return tag;
  return width >= 1280 || height > 576 ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
}

ColourMatrix nearest_matrix(AVColorSpace matrix) {
  if (matrix == AVCOL_SPC_BT2020_NCL || matrix == AVCOL_SPC_BT2020_CL) return ColourMatrix::bt2020;
  return matrix == AVCOL_SPC_BT709 || matrix == AVCOL_SPC_SMPTE240M ? ColourMatrix::bt709
                                                                    : ColourMatrix::bt601;
}

void keep_hdr_metadata(const AVFrame& frame, Description& description) {
  for (const auto& [in_frame, in_stream] :
       {std::pair{AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, AV_PKT_DATA_MASTERING_DISPLAY_METADATA},
        std::pair{AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, AV_PKT_DATA_CONTENT_LIGHT_LEVEL}}) {
    if (const AVFrameSideData* data = av_frame_get_side_data(&frame, in_frame)) {
      description.side_data[in_stream] = {data->data, data->data + data->size};
    }
  }
}

}  // namespace

Normaliser::Normaliser(const AVFrame& first, Description& description, int threads)
    : description_{description},
      threads_{threads},
      bits_{std::min(bits_of(first), 16)},
      gray_{!has_colour(first)} {
  const bool swaps = orientation_of(description, &first).swaps_sides;
  const int width = swaps ? first.height : first.width;
  const int height = swaps ? first.width : first.height;
  AVRational& aspect = description.sample_aspect;
  if (aspect.num <= 0)
    aspect = first.sample_aspect_ratio.num > 0 ? first.sample_aspect_ratio : AVRational{1, 1};
  if (swaps) aspect = av_inv_q(aspect);
  description.matrix = matrix_of(first, width, height);
  description.primaries = first.color_primaries;
  description.transfer = first.color_trc;
  keep_hdr_metadata(first, description);
  shape_ = {PixelFormat::yuv420,
            width,
            height,
            {},
            {},
            {},
            {nearest_matrix(description.matrix), is_full_range(first)}};
}

std::string Normaliser::filters_for(const AVFrame& frame) {
  // NVDEC leaves only such frames on the GPU as need nothing.
  if (frame.format == AV_PIX_FMT_CUDA) return {};
  const Orientation orientation = orientation_of(description_, &frame);
  const int width = orientation.swaps_sides ? shape_.height : shape_.width;
  const int height = orientation.swaps_sides ? shape_.width : shape_.height;
  constexpr int kLeastForFields = 4;
  deinterlaces_ = deinterlaces_ ||
                  (is_interlaced(frame) && std::min(frame.width, frame.height) >= kLeastForFields);
  const bool full_range = is_full_range(frame);
  const bool is_420 = frame.format == AV_PIX_FMT_YUV420P || frame.format == AV_PIX_FMT_YUVJ420P ||
                      frame.format == AV_PIX_FMT_NV12;
  if (is_420 && bits_ <= 8 && !deinterlaces_ && orientation.filters.empty() &&
      frame.width == width && frame.height == height && full_range == shape_.colour.full_range) {
    return {};
  }
  return fmt::format(
      "{0}scale={1}:{2}:flags=bicubic+accurate_rnd+full_chroma_inp:in_range={3}:out_range={4}:in_"
      "color_matrix={5}:out_color_matrix={5},format={6}{7}",
      deinterlaces_ ? "bwdif=mode=send_frame:deint=interlaced," : "", width, height,
      range_name(full_range), range_name(shape_.colour.full_range),
      matrix_name(shape_.colour.matrix), bits_ > 8 ? "yuv420p16" : "yuv420p", orientation.filters);
}

void Normaliser::push(Decoded decoded) {
  const std::string filters = decoded.frame ? filters_for(*decoded.frame) : "";
  if (graph_ && (filters != filters_ || !graph_->accepts(*decoded.frame))) close_graph();
  if (!decoded.frame) return;
  if (!filters.empty()) {
    if (!graph_)
      graph_.emplace(*decoded.frame, description_.time_base, filters_ = filters, threads_);
    graph_->push(std::move(decoded.frame));
  }
  queue_.push_back(std::move(decoded));
  drain();
}

Decoded Normaliser::pull() {
  if (queue_.empty() || !queue_.front().frame) return {};
  Decoded decoded = std::move(queue_.front());
  queue_.pop_front();
  return decoded;
}

void Normaliser::drain() {
  for (Decoded& waiting : queue_) {
    if (graph_ && !waiting.frame && !(waiting.frame = graph_->pull(description_.time_base))) break;
  }
}

void Normaliser::close_graph() {
  if (graph_) graph_->push(nullptr);
  drain();
  graph_.reset();
  std::erase_if(queue_, [](const Decoded& waiting) { return !waiting.frame; });
}

}  // namespace flowtrack::media
