#pragma once

#include "media/ffmpeg.hpp"

namespace flowtrack::media {

/// Puts packets in the form that NVDEC reads, and finds those at which a fresh decoder can start
/// and give the same pictures as one that has seen everything.
class Splitter {
 public:
  explicit Splitter(const AVStream& stream);

  /// Returns false if the packet is unreadable.
  bool rewrite(AVPacket& packet);

  /// Must see every rewritten packet, in order.
  bool starts_afresh(const AVPacket& packet);

 private:
  AVCodecID codec_;
  Owned<AVBSFContext> start_codes_;
  /// Parameters were sent between keyframes, and a later keyframe may count on them.
  bool has_loose_parameters_ = false;
};

}  // namespace flowtrack::media
