#pragma once

#include <vector>

#include "core/output_file.hpp"
#include "media/ffmpeg.hpp"

namespace flowtrack::media {

/// The container that a file name asks for; MP4 for a pipe or device. Throws UsageError if the
/// name asks for none.
const AVOutputFormat& container_for(const std::filesystem::path& name, bool is_regular);

/// Writes packets to an output file.
class Muxer {
 public:
  /// With `as_it_goes`, what has been written plays even if the file is never finished.
  Muxer(OutputFile& file, bool as_it_goes);
  Muxer(const Muxer&) = delete;
  Muxer& operator=(const Muxer&) = delete;

  [[nodiscard]] const AVOutputFormat& container() const { return *format_->oformat; }
  [[nodiscard]] bool takes(AVCodecID codec) const;
  [[nodiscard]] bool is_mp4() const;
  [[nodiscard]] bool writes_as_it_goes() const { return as_it_goes_; }
  /// Those that don't just count frames and samples.
  [[nodiscard]] bool has_timestamps() const;
  /// "cannot write NAME", for errors.
  [[nodiscard]] const std::string& failure() const { return failure_; }

  AVStream& add_stream();
  /// Opens an encoder that is otherwise set up. Returns FFmpeg's result.
  int open_encoder(AVCodecContext& encoder, Dictionary& options) const;
  void start();

  /// Throws for a picture whose times contradict each other.
  void write(AVPacket& packet, AVRational time_base, AVStream& stream);
  /// Null if the encoder has none ready.
  PacketPtr next_packet(AVCodecContext& encoder) const;
  void finish();

 private:
  void check_written(int result) const;

  bool as_it_goes_;
  std::string failure_;
  Owned<AVIOContext> io_;
  Owned<AVFormatContext> format_;
  std::vector<std::int64_t> last_dts_;  ///< by stream
};

}  // namespace flowtrack::media
