#pragma once

#include "core/ordered_work.hpp"
#include "media/ffmpeg.hpp"

namespace flowtrack::media {

/// One of libavcodec's decoders, with its calls and codes. FFmpeg decodes MJPEG on one core, so for
/// that it is several, which take a packet each.
class PacketDecoder {
 public:
  /// Opens a decoder of the stream with that many threads.
  using Open = std::function<Owned<AVCodecContext>(int threads)>;

  /// With `low_delay`, it holds back no frame for the sake of speed.
  PacketDecoder(Open open, int threads, bool low_delay);

  int send(const AVPacket* packet);
  int receive(FramePtr& frame);
  void flush();

 private:
  struct Outcome {
    int code = 0;
    FramePtr frame;
  };

  Outcome decode_alone(const AVPacket& packet, int worker);

  Open open_;
  int threads_;
  Owned<AVCodecContext> decoder_;
  bool may_spread_;
  PacketPtr first_packet_;
  bool ended_ = false;
  std::vector<Owned<AVCodecContext>> workers_;
  std::optional<OrderedWork<Outcome>> work_;
};

}  // namespace flowtrack::media
