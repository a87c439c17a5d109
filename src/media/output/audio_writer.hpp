#pragma once

#include <optional>

#include "media/description.hpp"
#include "media/filter_graph.hpp"
#include "media/output/muxer.hpp"

namespace flowtrack::media {

/// Carries one audio track into an output: as it is if the container takes it, else re-encoded.
class AudioWriter {
 public:
  /// Throws, and adds no stream, if it can do neither.
  AudioWriter(const AudioTrack& track, Muxer& muxer);

  void write(AVPacket& packet);
  void finish();

  /// Whether some of the sound that it was given was damaged.
  [[nodiscard]] bool met_damage() const { return damaged_; }

 private:
  [[nodiscard]] bool can_copy() const;
  void open_encoder();
  void note_damage();
  void decode(const AVPacket* packet);
  void resample(FramePtr frame);
  void drain_graph();
  void encode(const AVFrame* frame);

  const AudioTrack& track_;
  Muxer& muxer_;
  AVStream* stream_ = nullptr;
  std::int64_t next_dts_ = INT64_MIN;  ///< the least that may follow
  Owned<AVCodecContext> decoder_;
  Owned<AVCodecContext> encoder_;
  std::string filters_;
  std::optional<FilterGraph> graph_;
  bool has_decoded_ = false;
  int early_signs_ = 0;  ///< of damage, before that
  bool damaged_ = false;
};

}  // namespace flowtrack::media
