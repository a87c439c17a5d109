#pragma once

#include "core/ordered_work.hpp"
#include "media/damage.hpp"
#include "media/ffmpeg.hpp"

namespace flowtrack::media {

/// One of libavcodec's decoders, with its calls and codes. FFmpeg decodes MJPEG on one core, so for
/// that it is several, which take a packet each.
class PacketDecoder {
 public:
  /// Opens a decoder of the stream with that many threads, whose complaints go there.
  using Open = std::function<Owned<AVCodecContext>(int threads, Damage& damage)>;

  /// With `low_delay`, it holds back no frame for the sake of speed.
  PacketDecoder(Open open, int threads, bool low_delay, Damage& damage);

  int send(const AVPacket* packet);
  int receive(FramePtr& frame);
  void flush();

 private:
  using Shared = std::shared_ptr<const AVPacket>;

  struct Worker {
    Damage damage;
    Owned<AVCodecContext> decoder;
  };
  struct Outcome {
    int code = 0;
    FramePtr frame;
    std::string damage;
  };

  Owned<AVCodecContext> open(int threads, Damage& damage) const;
  /// The packets to decode for the last one's sake: those with tables that it lacks, and itself.
  std::vector<Shared> with_its_tables(const AVPacket& packet);
  Outcome decode_alone(const std::vector<Shared>& packets, Worker& worker) const;

  Open open_;
  int threads_;
  Damage& damage_;
  Owned<AVCodecContext> decoder_;
  bool may_spread_;
  bool has_started_ = false;
  bool ended_ = false;
  std::array<Shared, 2>
      with_tables_;  ///< the last with quantisation tables, and with Huffman tables
  std::deque<Worker> workers_;
  std::optional<OrderedWork<Outcome>> work_;
};

}  // namespace flowtrack::media
