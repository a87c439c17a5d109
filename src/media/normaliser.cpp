#include "media/normaliser.hpp"

#include "core/thread_pool.hpp"
#include "media/compat.hpp"
#include "media/orientation.hpp"

namespace flowtrack::media {
namespace {

const AVPixFmtDescriptor& layout_of(const AVFrame& frame) {
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

/// FFmpeg's demosaicing depends on what it converts to, and on how its threads share the rows.
bool is_bayer(const AVFrame& frame) {
  return (layout_of(frame).flags & AV_PIX_FMT_FLAG_BAYER) != 0;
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
  return is_bayer(frame) ? av_get_bits_per_pixel(&layout) : layout.comp[0].depth;
}

/// Whether its first plane is luma alone, in bytes or words as this machine has them.
bool has_plain_luma(const AVFrame& frame) {
  const AVPixFmtDescriptor& layout = layout_of(frame);
  const AVComponentDescriptor& luma = layout.comp[0];
  return (layout.flags & ~(AV_PIX_FMT_FLAG_PLANAR | AV_PIX_FMT_FLAG_ALPHA)) == 0 &&
         luma.depth >= 8 && luma.step == (luma.depth > 8 ? 2 : 1) && frame.linesize[0] > 0;
}

bool is_plain_420(const AVFrame& frame) {
  constexpr std::array kFormats{AV_PIX_FMT_YUV420P,   AV_PIX_FMT_YUVJ420P,  AV_PIX_FMT_NV12,
                                AV_PIX_FMT_YUV420P10, AV_PIX_FMT_YUV420P12, AV_PIX_FMT_YUV420P16,
                                AV_PIX_FMT_P010};
  return std::ranges::count(kFormats, frame.format) > 0;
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

Normaliser::Normaliser(const AVFrame& first, Description& description, const InputOptions& options,
                       bool looks_ahead)
    : description_{description},
      options_{options},
      bits_{std::min(bits_of(first), 16)},
      gray_{!has_colour(first)},
      converters_(looks_ahead ? workers_for(options.threads, bytes_of(first)) : 1) {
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

std::string Normaliser::filters_for(const AVFrame& frame) const {
  const Orientation orientation = orientation_of(description_, &frame);
  const int width = orientation.swaps_sides ? shape_.height : shape_.width;
  const int height = orientation.swaps_sides ? shape_.width : shape_.height;
  const bool full_range = is_full_range(frame);
  const int depth = bits_of(frame);
  const bool luma_is_fit = has_plain_luma(frame) && (depth > 8) == (bits_ > 8) &&
                           orientation.filters.empty() && frame.width == width &&
                           frame.height == height && full_range == shape_.colour.full_range;
  // FFmpeg widens full-range samples by more than a shift, and what is drawn must track alike.
  const bool needs_only_luma = !options_.wants_colour && (!full_range || depth % 8 == 0);
  if (luma_is_fit && (is_plain_420(frame) || needs_only_luma)) return {};
  // Gray is full range to FFmpeg, and is rotated onto another black.
  const bool as_gray = !options_.wants_colour && shape_.colour.full_range &&
                       orientation.filters.empty() && !is_bayer(frame);
  const char* format = bits_ > 8 ? "yuv420p16" : as_gray ? "gray" : "yuv420p";
  const bool by_fields = is_interlaced(frame) && frame.height % 4 == 0 && height % 4 == 0;
  return fmt::format(
      "scale={0}:{1}:flags=bicubic+accurate_rnd+full_chroma_inp:interl={2:d}:in_range={3}:out_"
      "range="
      "{4}:in_color_matrix={5}:out_color_matrix={5},format={6}{7}",
      width, height, by_fields, range_name(full_range), range_name(shape_.colour.full_range),
      matrix_name(shape_.colour.matrix), format, orientation.filters);
}

void Normaliser::push(Decoded decoded) {
  // NVDEC leaves only such frames on the GPU as need nothing.
  std::string filters = decoded.on_gpu ? "" : filters_for(*decoded.frame);
  converts_ = !filters.empty();
  work_.slow_to(workers_for(work_.workers(), bytes_of(*decoded.frame)));
  if (!converts_) return work_.push_ready(std::move(decoded));
  work_.push(
      [this, filters = std::move(filters), decoded = std::move(decoded)](int worker) mutable {
        decoded.frame = convert(std::move(decoded.frame), filters, converters_[worker]);
        return std::move(decoded);
      });
}

FramePtr Normaliser::convert(FramePtr frame, const std::string& filters,
                             Converter& converter) const {
  auto& graph = converter.graph;
  if (!graph || filters != converter.filters || !graph->accepts(*frame)) {
    graph.emplace(*frame, description_.time_base, converter.filters = filters,
                  converters_.size() > 1 || is_bayer(*frame) ? 1 : options_.threads);
  }
  graph->push(std::move(frame));
  return own(graph->pull(description_.time_base).release());
}

}  // namespace flowtrack::media
