#include "media/output/video_writer.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "media/compat.hpp"
#include "media/output/audio_writer.hpp"
#include "media/output/video_encoder.hpp"

namespace flowtrack::media {
namespace {

/// Encoders want even sides, so an odd picture repeats its last column or row.
FramePtr padded_copy(const Frame& picture, int width, int height) {
  FramePtr frame = copy_to_frame(picture, width, height);
  const auto row = [&](int y) { return frame->data[0] + std::ptrdiff_t{y} * frame->linesize[0]; };
  for (int y = 0; width > picture.width && y < picture.height; ++y)
    row(y)[width - 1] = row(y)[width - 2];
  if (height > picture.height) std::copy_n(row(height - 2), width, row(height - 1));
  return frame;
}

}  // namespace

class VideoWriter::Impl {
 public:
  Impl(OutputFile& file, const Description& input, const Frame& shape,
       const EncoderOptions& options)
      : input_{input},
        muxer_{file, options.live},
        encoder_{open_video_encoder(muxer_, input, shape.width + shape.width % 2,
                                    shape.height + shape.height % 2, options)},
        stream_{muxer_.add_stream()} {
    check(avcodec_parameters_from_context(stream_.codecpar, encoder_.get()), muxer_.failure());
    // Apple's players take HEVC only under this tag.
    if (encoder_->codec_id == AV_CODEC_ID_HEVC && muxer_.is_mp4())
      stream_.codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
    stream_.time_base = encoder_->time_base;
    stream_.avg_frame_rate = input.frame_rate;
    stream_.sample_aspect_ratio = input.sample_aspect;
    for (const auto& [type, data] : input.side_data) {
      if (type != AV_PKT_DATA_DISPLAYMATRIX) add_side_data(stream_, type, data);
    }
    for (const AudioTrack& track : input.audio) {
      try {
        audio_.push_back(std::make_unique<AudioWriter>(track, muxer_));
      } catch (const Error& error) {
        log().warn("{} lacks audio track {}: {}", file.name(), audio_.size() + 1, error.what());
        audio_.emplace_back();
      }
    }
    muxer_.start();
  }

  void write(const Frame& picture, std::int64_t ticks, std::int64_t length) {
    const std::int64_t pts = av_rescale_q(ticks, input_.time_base, encoder_->time_base);
    // A GIF keeps time, and not every frame.
    if (encoder_->codec_id == AV_CODEC_ID_GIF && pts <= last_pts_) return;
    FramePtr frame =
        convert(padded_copy(picture, encoder_->width, encoder_->height), picture.colour.full_range);
    frame->pts = last_pts_ = std::max(pts, last_pts_ + 1);
    frame->quality = encoder_->global_quality;
    frame->sample_aspect_ratio = input_.sample_aspect;
    lengths_[frame->pts] = av_rescale_q(length, input_.time_base, encoder_->time_base);
    encode(frame.get());
  }

  void write_audio(const std::vector<PacketPtr>& packets) {
    for (const PacketPtr& packet : packets) {
      const auto& track = audio_.at(packet->stream_index);
      if (!track) continue;
      // The muxer keeps it, and so shares no bytes with another video's thread.
      const PacketPtr copy = own(av_packet_clone(packet.get()));
      check(av_packet_make_writable(copy.get()), muxer_.failure());
      track->write(*copy);
    }
  }

  void finish() {
    encode(nullptr);
    for (const auto& track : audio_) {
      if (track) track->finish();
    }
    muxer_.finish();
  }

  [[nodiscard]] std::string encoder_name() const { return encoder_->codec->name; }

  [[nodiscard]] bool met_damaged_sound() const {
    return std::ranges::any_of(audio_,
                               [](const auto& track) { return track && track->met_damage(); });
  }

 private:
  FramePtr convert(FramePtr frame, bool full_range) {
    const bool to_full_range = encoder_->color_range == AVCOL_RANGE_JPEG;
    frame->colorspace = input_.matrix;
    frame->color_range = full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    if (frame->format == encoder_->pix_fmt && full_range == to_full_range) return frame;
    if (!graph_ || !graph_->accepts(*frame)) {
      graph_.emplace(*frame, input_.time_base,
                     fmt::format("scale=out_range={},format={}", range_name(to_full_range),
                                 av_get_pix_fmt_name(encoder_->pix_fmt)));
    }
    frame->pts = 0;
    graph_->push(std::move(frame));
    return own(graph_->pull(input_.time_base).release());
  }

  void encode(const AVFrame* frame) {
    check(avcodec_send_frame(encoder_.get(), frame), muxer_.failure());
    while (const PacketPtr packet = muxer_.next_packet(*encoder_)) {
      // Encoders drop a frame's length, and without it the last frame would last no time.
      if (const auto length = lengths_.extract(packet->pts)) packet->duration = length.mapped();
      muxer_.write(*packet, encoder_->time_base, stream_);
    }
  }

  const Description& input_;
  Muxer muxer_;
  Owned<AVCodecContext> encoder_;
  AVStream& stream_;
  std::vector<std::unique_ptr<AudioWriter>> audio_;  ///< null for a track that is left out
  std::optional<FilterGraph> graph_;
  std::map<std::int64_t, std::int64_t> lengths_;  ///< of the frames in the encoder, by timestamp
  std::int64_t last_pts_ = -1;
};

VideoWriter::VideoWriter(OutputFile& file, const Description& input, const Frame& shape,
                         const EncoderOptions& options)
    : impl_{std::make_unique<Impl>(file, input, shape, options)} {}
VideoWriter::~VideoWriter() = default;

void VideoWriter::write(const Frame& picture, std::int64_t ticks, std::int64_t length) {
  impl_->write(picture, ticks, length);
}
void VideoWriter::write_audio(const std::vector<PacketPtr>& packets) {
  impl_->write_audio(packets);
}
void VideoWriter::finish() { impl_->finish(); }
std::string VideoWriter::encoder_name() const { return impl_->encoder_name(); }
bool VideoWriter::met_damaged_sound() const { return impl_->met_damaged_sound(); }

void check_video_name(const std::filesystem::path& name, bool is_regular) {
  container_for(name, is_regular);
}

}  // namespace flowtrack::media
