#pragma once

#include <optional>
#include <vector>

#include "core/output_file.hpp"
#include "flowtrack/frame.hpp"
#include "flowtrack/media_options.hpp"
#include "media/handles.hpp"

namespace flowtrack::media {

struct Description;

struct EncoderOptions : EncodeOptions {
  int threads = 0;
  int gpu = 0;               ///< for NVENC,
  bool prefers_gpu = false;  ///< which is then tried first
  bool live = false;         ///< hold no frames back, and keep the file playable as it grows
};

/// Writes a video with an input's timing, colours and sound.
class VideoWriter {
 public:
  /// For pictures of `shape`'s size and colour coding. `file` and `input` must outlive it.
  VideoWriter(OutputFile& file, const Description& input, const Frame& shape,
              const EncoderOptions& options);
  ~VideoWriter();

  /// A `yuv420` or `nv12` host picture. Its time and length are in the input's time base.
  void write(const Frame& picture, std::int64_t ticks, std::int64_t length);
  void write_audio(const std::vector<PacketPtr>& packets);
  void finish();

  [[nodiscard]] std::string encoder_name() const;
  [[nodiscard]] bool met_damaged_sound() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// Throws UsageError unless `name` says what kind of video to write.
void check_video_name(const std::filesystem::path& name, bool is_regular);

}  // namespace flowtrack::media
