#include "media/output/audio_writer.hpp"

extern "C" {
#include <libavcodec/ac3_parser.h>
#include <libavutil/crc.h>
}

#include <algorithm>
#include <array>

#include "media/damage.hpp"

namespace flowtrack::media {
namespace {

constexpr int kSampleRate = 48000;

struct AudioEncoder {
  const char* name;
  AVSampleFormat format;
  int max_channels;
};

/// The first that the container takes is used.
constexpr std::array<AudioEncoder, 5> kEncoders{{{"aac", AV_SAMPLE_FMT_FLTP, 8},
                                                 {"libopus", AV_SAMPLE_FMT_FLT, 2},
                                                 {"libvorbis", AV_SAMPLE_FMT_FLTP, 2},
                                                 {"mp2", AV_SAMPLE_FMT_S16, 2},
                                                 {"pcm_s16le", AV_SAMPLE_FMT_S16, 8}}};

bool is_dolby(AVCodecID codec) { return codec == AV_CODEC_ID_AC3 || codec == AV_CODEC_ID_EAC3; }

/// MP4's muxer reads the frames of Dolby Digital, and gives the whole file up at a damaged one.
bool is_safe_to_copy(AVCodecID codec, const AVPacket& packet) {
  if (!is_dolby(codec)) return true;
  constexpr int kSyncBytes = 2;
  std::uint8_t version = 0;
  std::uint16_t size = 0;
  return av_ac3_parse_header(packet.data, packet.size, &version, &size) >= 0 &&
         size <= packet.size &&
         av_crc(av_crc_get_table(AV_CRC_16_ANSI), 0, packet.data + kSyncBytes, size - kSyncBytes) ==
             0;
}

}  // namespace

AudioWriter::AudioWriter(const AudioTrack& track, Muxer& muxer) : track_{track}, muxer_{muxer} {
  if (!can_copy()) open_encoder();
  // Sound that is copied is decoded too, as nothing else shows whether it is whole.
  if (encoder_ || avcodec_find_decoder(track.codec->codec_id) != nullptr)
    decoder_ = open_decoder(*track.codec, track.time_base, 1, false, nullptr, "the sound");
  stream_ = &muxer.add_stream();
  check(encoder_ ? avcodec_parameters_from_context(stream_->codecpar, encoder_.get())
                 : avcodec_parameters_copy(stream_->codecpar, track.codec.get()),
        muxer.failure());
  stream_->codecpar->codec_tag = 0;
  stream_->time_base = {1, stream_->codecpar->sample_rate};
  stream_->disposition = track.disposition;
  for (const auto& [key, value] : track.tags)
    av_dict_set(&stream_->metadata, key.c_str(), value.c_str(), 0);
}

bool AudioWriter::can_copy() const {
  const AVCodecParameters& codec = *track_.codec;
  if (!muxer_.takes(codec.codec_id) || !muxer_.has_timestamps()) return false;
  // From a transport stream, AAC has a header in each packet, which may change or be damaged.
  if (codec.codec_id == AV_CODEC_ID_AAC && codec.extradata_size == 0) return false;
  if (!muxer_.is_mp4()) return true;
  // The header needs a frame of it, which may not have come when a recording starts.
  if (is_dolby(codec.codec_id) && muxer_.writes_as_it_goes()) return false;
  // FFmpeg will put more than these in MP4, but players don't play it.
  constexpr int kLeastMp3Rate = 16000;
  const bool is_mov = av_match_name(muxer_.container().name, "mov") != 0;
  constexpr std::array kPlayable{AV_CODEC_ID_AAC, AV_CODEC_ID_AC3, AV_CODEC_ID_EAC3,
                                 AV_CODEC_ID_ALAC};
  return std::ranges::count(kPlayable, codec.codec_id) > 0 ||
         (codec.codec_id == AV_CODEC_ID_MP3 && codec.sample_rate >= kLeastMp3Rate) ||
         (is_mov ? av_get_exact_bits_per_sample(codec.codec_id) >= 16
                 : codec.codec_id == AV_CODEC_ID_OPUS);
}

void AudioWriter::open_encoder() {
  const auto* const choice = std::ranges::find_if(kEncoders, [&](const AudioEncoder& candidate) {
    const AVCodec* encoder = avcodec_find_encoder_by_name(candidate.name);
    return encoder != nullptr && muxer_.takes(encoder->id);
  });
  if (choice == kEncoders.end()) fail("{} holds no sound", muxer_.container().name);

  constexpr int kBitsPerChannel = 96000;
  const int given = track_.codec->ch_layout.nb_channels;
  const int channels = std::min(given <= 2 ? given : given <= 6 ? 6 : 8, choice->max_channels);
  encoder_ = own(avcodec_alloc_context3(avcodec_find_encoder_by_name(choice->name)));
  av_channel_layout_default(&encoder_->ch_layout, channels);
  encoder_->sample_rate = kSampleRate;
  encoder_->sample_fmt = choice->format;
  encoder_->time_base = {1, kSampleRate};
  encoder_->bit_rate = std::int64_t{kBitsPerChannel} * channels;
  Dictionary none;
  check(muxer_.open_encoder(*encoder_, none), "its encoder does not open");
  // `async` fills gaps with silence once they add up to 40 ms, so that the sound stays in step.
  // Where the container cannot say when the sound starts, it has to start with the picture.
  filters_ = fmt::format(
      "aresample={0}:async=1:min_hard_comp=0.04{3},"
      "aformat=sample_fmts={1}:sample_rates={0}:channel_layouts={2}c",
      kSampleRate, av_get_sample_fmt_name(choice->format), channels,
      muxer_.has_timestamps() ? "" : ":first_pts=0");
}

void AudioWriter::write(AVPacket& packet) {
  // Leave out what overlaps. Packets that are shorter than a tick of the clock share their stamps.
  if (packet.dts < next_dts_) return;
  next_dts_ = packet.dts + (packet.duration > 0 ? 1 : 0);
  const bool is_safe = is_safe_to_copy(track_.codec->codec_id, packet);
  if (!is_safe || (packet.flags & AV_PKT_FLAG_CORRUPT) != 0) note_damage();
  if (decoder_) decode(&packet);
  if (!encoder_ && is_safe) muxer_.write(packet, track_.time_base, *stream_);
}

void AudioWriter::finish() {
  if (!encoder_) return;
  decode(nullptr);
  if (graph_) graph_->push(nullptr);
  drain_graph();
  encode(nullptr);
}

void AudioWriter::note_damage() {
  // Sound that is joined in mid-stream starts with packets that need the ones before.
  constexpr int kMostSigns = 4;
  if (has_decoded_ || ++early_signs_ > kMostSigns) damaged_ = true;
}

/// A damaged packet becomes a gap.
void AudioWriter::decode(const AVPacket* packet) {
  take_logged_error();
  int code = avcodec_send_packet(decoder_.get(), packet);
  // Some decoders conceal damage, and only log it.
  if (code < 0 || !take_logged_error().empty()) note_damage();
  for (FramePtr frame; frame = own(av_frame_alloc()),
                       (code = avcodec_receive_frame(decoder_.get(), frame.get())) >= 0;) {
    has_decoded_ = true;
    if (encoder_) resample(std::move(frame));
  }
  if (code != AVERROR(EAGAIN) && code != AVERROR_EOF) note_damage();
}

void AudioWriter::resample(FramePtr frame) {
  frame->pts = frame->best_effort_timestamp;
  if (frame->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
    av_channel_layout_default(&frame->ch_layout, frame->ch_layout.nb_channels);
  if (!graph_ || !graph_->accepts(*frame)) {
    graph_.emplace(*frame, track_.time_base, filters_);
    if (encoder_->frame_size > 0) graph_->set_frame_size(encoder_->frame_size);
  }
  graph_->push(std::move(frame));
  drain_graph();
}

void AudioWriter::drain_graph() {
  while (const FramePtr frame = graph_ ? graph_->pull(encoder_->time_base) : nullptr)
    encode(frame.get());
}

void AudioWriter::encode(const AVFrame* frame) {
  check(avcodec_send_frame(encoder_.get(), frame), muxer_.failure());
  while (const PacketPtr packet = muxer_.next_packet(*encoder_))
    muxer_.write(*packet, encoder_->time_base, *stream_);
}

}  // namespace flowtrack::media
