#include "media/nvdec/nvdec_source.hpp"

#include <map>

#include "device/cuda.hpp"
#include "media/compat.hpp"
#include "media/orientation.hpp"

namespace flowtrack::media {
namespace {

/// More than the rest of the pipeline holds at once, or it would wait for itself.
constexpr int kLeastFramesPerSession = 24;
constexpr int kMaxSessions = 64;

/// Unwinds a worker whose frames are no longer wanted.
struct Unwanted : std::exception {};

}  // namespace

double megapixels_to_decode(const Demuxer& demuxer, const InputOptions& options) {
  const SourceInfo info = demuxer.describe();
  const AVCodecParameters& codec = *demuxer.container().video().codecpar;
  const double end = std::min(info.seconds.value_or(INFINITY),
                              options.start + options.duration.value_or(INFINITY));
  const double seconds = std::max(end - (demuxer.can_seek() ? options.start : 0), 0.0);
  return seconds * av_q2d(info.description.frame_rate) * codec.width * codec.height / 1e6;
}

class NvdecSource::Worker {
 public:
  Worker(NvdecSource& source, FrameStore& store) : source_{source}, store_{store} {}

  void run() {
    while (const auto segment = source_.to_decode_.pop()) {
      segment_ = segment->get();
      try {
        decode_segment();
      } catch (...) {
        segment_->failure = std::current_exception();
        segment_->packets.cancel();
        decoder_.reset();
      }
      segment_->frames.close();
    }
  }

 private:
  struct Pending {
    std::int64_t duration = 0;
    bool hidden = false;  ///< by an edit list
  };

  void decode_segment() {
    Device& gpu = source_.gpu_;
    if (!stream_) stream_ = gpu.make_stream();
    if (!decoder_) {
      decoder_ = make_nvdec_decoder(gpu.index, source_.codec_->codec_id, source_.info.live,
                                    *stream_, [this](const Surface& surface) { deliver(surface); });
    }
    pending_.clear();
    while (const auto next = segment_->packets.pop()) {
      const ProfilerRange range{"nvdec"};
      const AVPacket& packet = **next;
      if (packet.pts != AV_NOPTS_VALUE) {
        pending_.insert({packet.pts, {packet.duration, (packet.flags & AV_PKT_FLAG_DISCARD) != 0}});
      } else if (source_.strict_) {
        fail("the stream has no timestamps");
      }
      if ((packet.flags & AV_PKT_FLAG_CORRUPT) != 0) trouble("a video packet is incomplete");
      decoder_->decode(packet);
    }
    decoder_->flush();
    if (source_.strict_ && !pending_.empty()) fail("a frame is missing");
  }

  void trouble(std::string_view sign) {
    if (source_.strict_) fail("{}", sign);
    source_.context_.damage.note(sign);
  }

  void deliver(const Surface& surface) {
    if (surface.damaged) trouble("a frame could not be decoded whole");
    if (source_.strict_ && (pending_.empty() || pending_.begin()->first != surface.pts))
      fail("frames are missing or out of order");
    const auto packet = pending_.extract(surface.pts);
    pending_.erase(pending_.begin(), pending_.lower_bound(surface.pts));
    if (packet && packet.mapped().hidden) return;

    const AVCodecParameters& codec = *source_.codec_;
    const FrameStore::Shape& shape = source_.shape_;
    const bool needs_no_filter = source_.is_square_ && surface.deep == shape.deep &&
                                 surface.frame.width == shape.width &&
                                 surface.frame.height == shape.height;
    if (source_.strict_ && !needs_no_filter) fail("the frames change size");
    // Decoders may differ on which frames of a mixed stream have fields.
    if (source_.strict_ && surface.interlaced != (codec.field_order > AV_FIELD_PROGRESSIVE))
      fail("only some frames are interlaced");
    FramePtr frame = needs_no_filter ? store_.keep(surface, *stream_) : download(surface, *stream_);
    if (!frame) throw Unwanted{};
    frame->pts = surface.pts;
    duration_of(*frame) = packet ? packet.mapped().duration : 0;
    frame->color_range = codec.color_range;
    frame->colorspace = codec.color_space;
    frame->color_primaries = codec.color_primaries;
    frame->color_trc = codec.color_trc;
    if (surface.interlaced) mark_interlaced(*frame, surface.top_field_first);
    if (!segment_->frames.push({.frame = std::move(frame), .on_gpu = needs_no_filter}))
      throw Unwanted{};
  }

  NvdecSource& source_;
  FrameStore& store_;
  Segment* segment_ = nullptr;
  std::multimap<std::int64_t, Pending> pending_;  ///< packets not yet shown, by timestamp
  std::unique_ptr<Stream> stream_;
  std::unique_ptr<NvdecDecoder> decoder_;
};

NvdecSource::NvdecSource(std::unique_ptr<Demuxer> demuxer, SourceContext& context, int engines,
                         bool strict)
    : context_{context},
      demuxer_{std::move(demuxer)},
      codec_{own(avcodec_parameters_alloc())},
      splitter_{demuxer_->container().video()},
      strict_{strict},
      gpu_{*context.options.gpu()},
      to_deliver_{kMaxSessions} {
  const InputOptions& options = context.options;
  info = demuxer_->describe();
  is_square_ = orientation_of(info.description, nullptr).filters.empty();
  check(avcodec_parameters_copy(codec_.get(), demuxer_->container().video().codecpar),
        "cannot start NVDEC");
  const int depth = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(codec_->format))->comp[0].depth;
  shape_ = {codec_->width, codec_->height, depth > 8, options.wants_colour};

  // A session takes as long to open and close as to decode this much, so the sum of both is least
  // with the root of the work.
  constexpr double kMegapixelsAnOpening = 72;
  const double worthwhile =
      std::sqrt(megapixels_to_decode(*demuxer_, options) / kMegapixelsAnOpening);
  // Where frames are drawn on and encoded, one engine is already faster than what follows.
  const int useful = options.decode_sessions > 0 ? options.decode_sessions
                     : options.wants_colour
                         ? 1
                         : static_cast<int>(std::min<double>(std::ceil(worthwhile), engines));
  const std::size_t budget =
      std::min(std::size_t{1} * options.decode_memory << 20, free_gpu_memory(gpu_.index) / 2);
  const auto frames = static_cast<int>(std::min<std::size_t>(budget / shape_.bytes(), 1 << 20));
  if (demuxer_->container().location().kind == Location::Kind::file) {
    sessions_ = std::clamp(std::min(useful, frames / kLeastFramesPerSession), 1, kMaxSessions);
  }
  frames_per_session_ = sessions_ == 1 ? kLeastFramesPerSession
                                       : std::min(frames / sessions_, Segment::kPacketsAhead);
  info.decoder = fmt::format("NVDEC, {} session{}", sessions_, sessions_ == 1 ? "" : "s");

  for (int i = 0; i < sessions_; ++i) {
    stores_.push_back(std::make_shared<FrameStore>(gpu_.memory, shape_, frames_per_session_));
  }
  try {
    for (const auto& store : stores_)
      threads_.emplace_back([this, store] { Worker{*this, *store}.run(); });
    threads_.emplace_back([this] { cut_segments(); });
  } catch (...) {
    to_decode_.cancel();  // the workers that did start wait for it
    throw;
  }
}

NvdecSource::~NvdecSource() {
  const auto abandon = [](Segment& segment) {
    segment.packets.cancel();
    segment.frames.cancel();
  };
  to_decode_.cancel();
  to_deliver_.close();
  if (delivering_) abandon(*delivering_);
  while (const auto segment = to_deliver_.pop()) abandon(**segment);
  for (const auto& store : stores_) store->close();
}

void NvdecSource::cut_segments() {
  constexpr int kLeastPackets = 30;  // starting afresh costs the time of a few frames
  try {
    for (int packets = 0; PacketPtr packet = demuxer_->read(); ++packets) {
      if (!splitter_.rewrite(*packet)) {
        if (strict_) fail("a video packet is unreadable");
        context_.damage.note("a video packet is unreadable");
        continue;
      }
      const bool afresh = splitter_.starts_afresh(*packet);
      if (!cutting_ || (afresh && sessions_ > 1 && packets >= kLeastPackets)) {
        if (!start_segment()) break;
        packets = 0;
      }
      if (!cutting_->packets.push(std::move(packet))) break;
    }
  } catch (...) {
    cutting_failure_ = std::current_exception();
  }
  if (cutting_) cutting_->packets.close();
  to_decode_.close();
  to_deliver_.close();
}

bool NvdecSource::start_segment() {
  if (cutting_) cutting_->packets.close();
  cutting_ = std::make_shared<Segment>(frames_per_session_);
  return to_deliver_.push(cutting_) && to_decode_.push(cutting_);
}

Decoded NvdecSource::next() {
  while (!context_.stop.requested()) {
    if (!delivering_) delivering_ = to_deliver_.pop().value_or(nullptr);
    if (!delivering_) {
      if (cutting_failure_) std::rethrow_exception(cutting_failure_);
      break;
    }
    if (auto decoded = delivering_->frames.pop()) {
      decoded->captured = Clock::now();
      return *std::move(decoded);
    }
    if (delivering_->failure) std::rethrow_exception(delivering_->failure);
    delivering_.reset();
  }
  return {};
}

}  // namespace flowtrack::media
