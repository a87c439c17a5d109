#include "media/sources/packet_decoder.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/thread_pool.hpp"

namespace flowtrack::media {
namespace {

/// FFmpeg leaves what it cannot decode of a JPEG as it finds it, which would be some earlier frame.
int get_gray_buffer(AVCodecContext* decoder, AVFrame* frame, int flags) {
  const int code = avcodec_default_get_buffer2(decoder, frame, flags);
  for (const AVBufferRef* buffer : frame->buf) {
    if (code == 0 && buffer != nullptr) std::memset(buffer->data, 128, buffer->size);
  }
  return code;
}

/// Whether a JPEG has a segment of that kind before its first scan.
bool has_segment(const AVPacket& packet, int kind) {
  constexpr int kStartOfScan = 0xDA;
  const std::uint8_t* bytes = packet.data;
  for (int at = 2; at + 4 <= packet.size && bytes[at] == 0xFF && bytes[at + 1] != kStartOfScan;) {
    if (bytes[at + 1] == kind) return true;
    at += bytes[at + 1] == 0xFF ? 1 : 2 + (bytes[at + 2] << 8 | bytes[at + 3]);
  }
  return false;
}

}  // namespace

PacketDecoder::PacketDecoder(Open open_one, int threads, bool low_delay, Damage& damage)
    : open_{std::move(open_one)},
      threads_{threads},
      damage_{damage},
      decoder_{open(threads, damage)},
      may_spread_{!low_delay && decoder_->codec_id == AV_CODEC_ID_MJPEG} {}

Owned<AVCodecContext> PacketDecoder::open(int threads, Damage& damage) const {
  Owned<AVCodecContext> decoder = open_(threads, damage);
  if (decoder->codec_id == AV_CODEC_ID_MJPEG) decoder->get_buffer2 = get_gray_buffer;
  return decoder;
}

int PacketDecoder::send(const AVPacket* packet) {
  if (!work_) {
    // Unless the first packet gives a frame, each may hold only a field.
    may_spread_ = may_spread_ && !std::exchange(has_started_, true) && packet != nullptr;
    if (may_spread_) with_its_tables(*packet);
    return avcodec_send_packet(decoder_.get(), packet);
  }
  ended_ = packet == nullptr;
  if (!ended_) {
    work_->push([this, packets = with_its_tables(*packet)](int worker) {
      return decode_alone(packets, workers_[worker]);
    });
  }
  return 0;
}

int PacketDecoder::receive(FramePtr& frame) {
  while (work_) {
    if (work_->empty() || !(work_->full() || ended_)) return ended_ ? AVERROR_EOF : AVERROR(EAGAIN);
    Outcome outcome = work_->pop();
    if (!outcome.damage.empty()) damage_.note(outcome.damage);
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

std::vector<PacketDecoder::Shared> PacketDecoder::with_its_tables(const AVPacket& packet) {
  constexpr std::array kKinds{0xDB, 0xC4};
  const Shared shared = own(av_packet_clone(&packet));
  std::vector<Shared> packets;
  for (std::size_t i = 0; i < kKinds.size(); ++i) {
    if (has_segment(packet, kKinds[i])) with_tables_[i] = shared;
    if (with_tables_[i] && with_tables_[i] != shared) packets.push_back(with_tables_[i]);
  }
  std::ranges::sort(packets, {}, &AVPacket::dts);
  packets.push_back(shared);
  return packets;
}

PacketDecoder::Outcome PacketDecoder::decode_alone(const std::vector<Shared>& packets,
                                                   Worker& worker) const {
  if (!worker.decoder) worker.decoder = open(1, worker.damage);
  Outcome outcome{0, own(av_frame_alloc())};
  for (const Shared& packet : packets) {
    worker.damage.forgive();
    outcome.code = avcodec_send_packet(worker.decoder.get(), packet.get());
    if (outcome.code == 0)
      outcome.code = avcodec_receive_frame(worker.decoder.get(), outcome.frame.get());
  }
  outcome.damage = worker.damage.first_sign();
  // Half of an interlaced frame must not wait for this worker's next packet.
  if (outcome.code != 0 || !outcome.damage.empty()) worker.decoder.reset();
  return outcome;
}

}  // namespace flowtrack::media
