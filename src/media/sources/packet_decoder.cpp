#include "media/sources/packet_decoder.hpp"

#include <utility>

#include "core/thread_pool.hpp"

namespace flowtrack::media {

PacketDecoder::PacketDecoder(Open open, int threads, bool low_delay)
    : open_{std::move(open)},
      threads_{threads},
      decoder_{open_(threads)},
      may_spread_{!low_delay && threads != 1 && decoder_->codec_id == AV_CODEC_ID_MJPEG} {}

int PacketDecoder::send(const AVPacket* packet) {
  if (!work_) {
    // Unless the first packet gives a frame, each may hold only a field.
    may_spread_ = may_spread_ && !first_packet_ && packet != nullptr;
    if (may_spread_) first_packet_ = own(av_packet_clone(packet));
    return avcodec_send_packet(decoder_.get(), packet);
  }
  ended_ = packet == nullptr;
  if (!ended_) {
    work_->push([this, own_packet = own(av_packet_clone(packet))](int worker) {
      return decode_alone(*own_packet, worker);
    });
  }
  return 0;
}

int PacketDecoder::receive(FramePtr& frame) {
  while (work_) {
    if (work_->empty() || !(work_->full() || ended_)) return ended_ ? AVERROR_EOF : AVERROR(EAGAIN);
    Outcome outcome = work_->pop();
    if (outcome.code == 0) frame = std::move(outcome.frame);
    if (outcome.code != AVERROR(EAGAIN)) return outcome.code;
  }
  const int code = avcodec_receive_frame(decoder_.get(), frame.get());
  if (code == 0 && may_spread_) {
    workers_.resize(workers_for(threads_, bytes_of(*frame)));
    work_.emplace(static_cast<int>(workers_.size()));
  }
  return code;
}

void PacketDecoder::flush() {
  avcodec_flush_buffers(decoder_.get());
  if (work_) work_.emplace(static_cast<int>(workers_.size()));
  ended_ = false;
}

PacketDecoder::Outcome PacketDecoder::decode_alone(const AVPacket& packet, int worker) {
  Owned<AVCodecContext>& decoder = workers_[worker];
  const auto decode = [&](const AVPacket& one) {
    Outcome outcome{avcodec_send_packet(decoder.get(), &one), own(av_frame_alloc())};
    if (outcome.code == 0) outcome.code = avcodec_receive_frame(decoder.get(), outcome.frame.get());
    return outcome;
  };
  if (!decoder) {
    decoder = open_(1);
    decode(*first_packet_);  // later frames may count on its tables
  }
  return decode(packet);
}

}  // namespace flowtrack::media
