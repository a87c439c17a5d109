#pragma once

#include "media/ffmpeg.hpp"

namespace flowtrack::media {

/// A chain of libavfilter's filters. `filters` must not hold a user's text.
class FilterGraph {
 public:
  /// For frames like `first`, video or audio.
  FilterGraph(const AVFrame& first, AVRational time_base, const std::string& filters,
              int threads = 1);

  /// Null says that no more will come.
  void push(FramePtr frame);
  /// Null if it has none ready. Its timestamp is in `time_base`.
  FramePtr pull(AVRational time_base);

  /// Whether `frame` is enough like the first.
  [[nodiscard]] bool accepts(const AVFrame& frame) const { return describe(frame) == input_; }

  void set_frame_size(int samples);

 private:
  [[nodiscard]] std::string describe(const AVFrame& frame) const;

  AVRational time_base_;
  std::string input_;
  Owned<AVFilterGraph> graph_;
  AVFilterContext* source_ = nullptr;
  AVFilterContext* sink_ = nullptr;
};

}  // namespace flowtrack::media
