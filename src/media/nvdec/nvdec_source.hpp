#pragma once

#include <thread>
#include <vector>

#include "media/nvdec/frame_store.hpp"
#include "media/nvdec/splitter.hpp"
#include "media/sources/demuxer.hpp"

namespace flowtrack::media {

/// In all the frames that the options call for; infinite if the input does not say.
double megapixels_to_decode(const Demuxer& demuxer, const InputOptions& options);

/// Decodes one stream on several of the GPU's engines.
///
/// One thread cuts the packets into segments that need nothing from each other. Each session takes
/// the next segment and decodes it into its own share of the memory budget, and `next` hands the
/// segments out in order. A stream that cannot be cut is one long segment.
class NvdecSource final : public Source {
 public:
  /// If it is `strict`, `next` throws at the first sign of damage. Otherwise damage is counted.
  NvdecSource(std::unique_ptr<Demuxer> demuxer, SourceContext& context, int engines, bool strict);
  ~NvdecSource() override;

  Decoded next() override;

 private:
  struct Segment {
    static constexpr int kPacketsAhead = 600;
    explicit Segment(int frames_ahead) : frames(frames_ahead) {}

    Queue<PacketPtr> packets{kPacketsAhead};
    Queue<Decoded> frames;
    std::exception_ptr failure;  ///< set before `frames` is closed
  };
  class Worker;

  void cut_segments();
  bool start_segment();

  SourceContext& context_;
  std::unique_ptr<Demuxer> demuxer_;
  Owned<AVCodecParameters> codec_;
  Splitter splitter_;
  bool strict_;
  Device& gpu_;
  FrameStore::Shape shape_;
  bool is_square_;  ///< turned by right angles, if at all
  int sessions_ = 1;
  int frames_per_session_ = 0;
  std::vector<std::shared_ptr<FrameStore>> stores_;

  Queue<std::shared_ptr<Segment>> to_decode_{1};
  Queue<std::shared_ptr<Segment>> to_deliver_;
  std::shared_ptr<Segment> cutting_;
  std::shared_ptr<Segment> delivering_;
  std::exception_ptr cutting_failure_;  ///< set before `to_deliver_` is closed
  std::vector<std::jthread> threads_;
};

}  // namespace flowtrack::media
