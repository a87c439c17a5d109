// One session on one of the GPU's video engines. A build without the headers for NVIDIA's decoder
// library has no_decoder.cpp behind this.
//
// FFmpeg's own NVDEC support is not used because it cannot tell that a frame was damaged.
#pragma once

#include <functional>

#include "device/device.hpp"
#include "media/ffmpeg.hpp"

namespace flowtrack::media {

/// A decoded picture in GPU memory: NV12, or P016 if `deep`.
struct Surface {
  Frame frame;
  bool deep = false;
  bool damaged = false;
  bool interlaced = false;
  bool top_field_first = false;
  std::int64_t pts = AV_NOPTS_VALUE;
};

class NvdecDecoder {
 public:
  /// The surface is ready in the decoder's stream, and its reader must finish before it returns.
  using Deliver = std::function<void(const Surface&)>;

  virtual ~NvdecDecoder() = default;

  /// H.264 and HEVC come with start codes. Throws if the engine refuses the stream.
  virtual void decode(const AVPacket& packet) = 0;
  /// Delivers what is left. The next packet must need none of those before.
  virtual void flush() = 0;
};

/// How many engines of that GPU can decode such a stream. Throws, saying why, if none.
int nvdec_engines(int gpu, const AVCodecParameters& stream);

/// For use on this thread only.
std::unique_ptr<NvdecDecoder> make_nvdec_decoder(int gpu, AVCodecID codec, bool low_delay,
                                                 Stream& stream, NvdecDecoder::Deliver&& deliver);

}  // namespace flowtrack::media
