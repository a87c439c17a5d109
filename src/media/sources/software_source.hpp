#pragma once

#include "media/sources/demuxer.hpp"
#include "media/sources/packet_decoder.hpp"

namespace flowtrack::media {

/// Decodes a container with libavcodec.
class SoftwareSource final : public Source {
 public:
  SoftwareSource(std::unique_ptr<Demuxer> demuxer, SourceContext& context);

  Decoded next() override;
  bool skip_towards(std::int64_t pts) override;
  void read_audio_until(std::int64_t pts) override { demuxer_->read_audio_until(pts); }

 private:
  /// Where the decoder's complaints go.
  Damage& damage();
  bool drops_garbled_frame();
  Decoded decode();
  void feed();
  PacketPtr read_keeping_up();

  SourceContext& context_;
  std::unique_ptr<Demuxer> demuxer_;
  Damage camera_damage_;  ///< since its last frame
  int garbled_in_a_row_ = 0;
  std::optional<PacketDecoder> decoder_;
  Clock::time_point last_read_;
  bool started_ = false;
  bool flushed_ = false;
  bool has_sought_ = false;
  std::int64_t latest_pts_ = AV_NOPTS_VALUE;
  /// Until the first frame after joining in mid-stream: the damage that there was before.
  std::optional<int> damage_before_joining_;
  /// The least that a live stream's packets lag behind the clock, in seconds.
  std::optional<double> least_lag_;
};

}  // namespace flowtrack::media
