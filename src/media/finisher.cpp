#include "media/finisher.hpp"

#include <utility>

#include "device/cpu_device.hpp"
#include "kernels/image/steps.hpp"
#include "media/compat.hpp"

namespace flowtrack::media {
namespace {

constexpr int kLeastRowsForFields = 4;

Picture adopt(Decoded& decoded, Frame shape, bool in_colour) {
  const AVFrame& frame = *decoded.frame;
  const bool interleaved = frame.format == AV_PIX_FMT_NV12 || frame.format == AV_PIX_FMT_P010;
  shape.format = !in_colour    ? PixelFormat::gray
                 : interleaved ? PixelFormat::nv12
                               : PixelFormat::yuv420;
  shape.width = frame.width;
  shape.height = frame.height;
  shape.planes = {frame.data[0], frame.data[1], frame.data[2]};
  shape.strides = {frame.linesize[0], frame.linesize[1], frame.linesize[2]};
  shape.on_gpu = decoded.on_gpu;
  return {shape, std::move(decoded.frame)};
}

Picture deinterlaced(const Frame& now, const Frame& before, bool top_first, Workspace& workspace) {
  Picture result = workspace.pictures.take(now);
  for (int plane = 0; plane < 3 && plane_extent(now, plane).rows > 0; ++plane) {
    const bool has_past = before.width > 0 && (plane == 0 || before.format == now.format);
    kernels::Plane to = as_plane(result.frame(), plane);
    to.width = plane_extent(now, plane).row_bytes;
    workspace.stream->run(kernels::Deinterlace{as_plane(now, plane),
                                               as_plane(has_past ? before : now, plane), to,
                                               top_first ? 0 : 1, has_past ? 0 : 255});
  }
  return result;
}

Picture turned(const Frame& stored, const Orientation& orientation, Workspace& workspace) {
  Frame upright = stored;
  if (orientation.swaps_sides) std::swap(upright.width, upright.height);
  Picture result = workspace.pictures.take(upright);
  for (int plane = 0; plane < 3 && plane_extent(stored, plane).rows > 0; ++plane) {
    const kernels::Plane from = as_plane(stored, plane);
    const kernels::Plane to = as_plane(result.frame(), plane);
    const int bytes = plane == 1 && stored.format == PixelFormat::nv12 ? 2 : 1;
    kernels::Turn<1> turn{from.origin, bytes, from.stride, to};
    if (orientation.swaps_sides) std::swap(turn.right, turn.down);
    if (orientation.mirrors_x)
      turn.corner += (to.width - 1) * std::exchange(turn.right, -turn.right);
    if (orientation.mirrors_y)
      turn.corner += (to.height - 1) * std::exchange(turn.down, -turn.down);
    workspace.stream->run(bytes == 1 ? kernels::ImageStep{turn}
                                     : kernels::Turn<2>{turn.corner, turn.right, turn.down, to});
  }
  return result;
}

}  // namespace

void Finisher::finish(Decoded& decoded, const Frame& shape, InputFrame& out) {
  const AVFrame& frame = *decoded.frame;
  const Orientation orientation = orientation_of(description_, &frame);
  const bool turns = orientation.swaps_sides || orientation.mirrors_x || orientation.mirrors_y;
  const bool has_fields = is_interlaced(frame) && frame.height >= kLeastRowsForFields;
  const Picture decoders = out.picture = adopt(decoded, shape, options_.wants_colour);
  out.luma = out.luma_as_before = {};
  if (!has_fields) picture_and_luma_before_ = {};
  if (!levels && !turns && !has_fields) return;

  Workspace& workspace = workspace_for(decoded.on_gpu);
  if (levels) {
    const AVComponentDescriptor& luma =
        av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format))->comp[0];
    auto narrowed = levels->narrow(decoders.frame(), 16 - luma.depth - luma.shift, workspace);
    std::tie(out.picture, out.luma, out.luma_as_before) =
        std::tie(narrowed.picture, narrowed.luma, narrowed.luma_as_before);
  }
  if (has_fields) deinterlace(out, is_top_field_first(frame), workspace);
  for (Picture* picture : {&out.picture, &out.luma, &out.luma_as_before}) {
    if (turns && !picture->empty()) *picture = turned(picture->frame(), orientation, workspace);
  }
  workspace.stream->finish();
}

void Finisher::deinterlace(InputFrame& frame, bool top_field_first, Workspace& workspace) {
  auto [picture, luma] = std::exchange(
      picture_and_luma_before_, {frame.picture, frame.luma.empty() ? frame.picture : frame.luma});
  // Software may have taken over from NVDEC.
  for (Picture* before : {&picture, &luma}) {
    if (!before->frame().on_gpu || !workspace.device.is_host()) continue;
    Picture copy;
    copy.assign(before->frame(), heap(), *workspace_for(true).stream);
    workspace_for(true).stream->finish();
    *before = copy;
  }
  for (Picture* now : {&frame.picture, &frame.luma, &frame.luma_as_before}) {
    const Picture& before = now == &frame.picture ? picture : luma;
    if (!now->empty())
      *now = deinterlaced(now->frame(), before.frame(), top_field_first, workspace);
  }
  workspace.stream->finish();  // before the decoder gets the frame before back
}

Workspace& Finisher::workspace_for(bool on_gpu) {
  if (!on_gpu && !cpu_) cpu_ = make_cpu_device(options_.threads);
  std::optional<Workspace>& workspace = on_gpu ? on_gpu_ : on_host_;
  return workspace ? *workspace : workspace.emplace(on_gpu ? *options_.gpu() : *cpu_);
}

}  // namespace flowtrack::media
