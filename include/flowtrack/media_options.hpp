// How video is read and written. The names are those of the command line's flags.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace flowtrack {

struct Size {
  int width = 0;
  int height = 0;
};

struct ReadOptions {
  double start = 0;  ///< seconds to skip
  std::optional<double> duration{};
  /// Puts frames 1 / fps apart in `time`, or is asked of a camera. 0 keeps the input's clock, or is
  /// 30 if it has none.
  double fps = 0;
  bool realtime = false;       ///< deliver a file at its own pace, as a live source
  std::optional<Size> size{};  ///< to ask of a camera or the demo
  std::string format{};        ///< to ask of a camera, by FFmpeg's name: mjpeg, yuyv422, ...
  double timeout = 5;          ///< seconds of silence after which a camera or stream is lost
  double reconnect = 60;       ///< seconds for which a lost stream is tried again
};

enum class Decoder : std::uint8_t {
  automatic,  ///< NVDEC where it is faster and as safe
  software,
  nvdec,  ///< never falls back
};

/// They have no bearing on the pixels.
struct DecodeOptions {
  Decoder decoder = Decoder::automatic;
  int decode_sessions = 0;   ///< of NVDEC, for one file; 0 is automatic
  int decode_memory = 4096;  ///< MiB of GPU memory that they may decode ahead into
};

/// Names are in lower case.
struct EncodeOptions {
  std::string
      codec{};  ///< a codec's or an encoder's name; empty is H.264 if the container takes it
  std::optional<int> quality{};  ///< on x264's CRF scale: lower is better
  std::string speed{};           ///< one of x264's presets, or one of the encoder's own
};

}  // namespace flowtrack
