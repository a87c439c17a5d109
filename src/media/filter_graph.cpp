#include "media/filter_graph.hpp"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

#include <array>

#include "media/compat.hpp"

namespace flowtrack::media {
namespace {

constexpr std::string_view kFailure = "cannot convert a frame";

}  // namespace

FilterGraph::FilterGraph(const AVFrame& first, AVRational time_base, const std::string& filters,
                         int threads)
    : time_base_{time_base}, input_{describe(first)}, graph_{own(avfilter_graph_alloc())} {
  graph_->nb_threads = threads;
  const std::string_view kind = first.nb_samples > 0 ? "abuffer" : "buffer";
  const std::string chain = fmt::format("{0}@in={1},{2},{0}sink@out", kind, input_, filters);
  check(avfilter_graph_parse_ptr(graph_.get(), chain.c_str(), nullptr, nullptr, nullptr), kFailure);
  source_ = graph_->filters[0];
  sink_ = graph_->filters[graph_->nb_filters - 1];
  check(avfilter_graph_config(graph_.get(), nullptr), kFailure);
}

std::string FilterGraph::describe(const AVFrame& frame) const {
  const std::string clock = fmt::format("time_base={}/{}", time_base_.num, time_base_.den);
  if (frame.nb_samples == 0) {
    return fmt::format("{}:video_size={}x{}:pix_fmt={}{}", clock, frame.width, frame.height,
                       frame.format, buffer_colour_options(frame));
  }
  std::array<char, 256> layout{};
  av_channel_layout_describe(&frame.ch_layout, layout.data(), layout.size());
  return fmt::format(
      "{}:sample_rate={}:sample_fmt={}:channel_layout='{}'", clock, frame.sample_rate,
      av_get_sample_fmt_name(static_cast<AVSampleFormat>(frame.format)), layout.data());
}

void FilterGraph::push(FramePtr frame) {
  check(av_buffersrc_add_frame(source_, frame.get()), kFailure);
}

FramePtr FilterGraph::pull(AVRational time_base) {
  FramePtr frame = own(av_frame_alloc());
  const int code = av_buffersink_get_frame(sink_, frame.get());
  if (code == AVERROR(EAGAIN) || code == AVERROR_EOF) return nullptr;
  check(code, kFailure);
  frame->pts = av_rescale_q(frame->pts, av_buffersink_get_time_base(sink_), time_base);
  return frame;
}

void FilterGraph::set_frame_size(int samples) { av_buffersink_set_frame_size(sink_, samples); }

}  // namespace flowtrack::media
