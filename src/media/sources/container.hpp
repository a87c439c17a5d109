#pragma once

#include "media/sources/pipe_reader.hpp"
#include "media/sources/source.hpp"

namespace flowtrack::media {

/// An opened file, pipe, camera or URL, with its video stream chosen.
class Container {
 public:
  /// Throws unless it holds video within the size limits.
  Container(const Location& location, SourceContext& context);
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;

  [[nodiscard]] AVFormatContext& format() const { return *format_; }
  [[nodiscard]] AVStream& video() const { return *video_; }
  [[nodiscard]] const Location& location() const { return location_; }
  /// When its header had been read.
  [[nodiscard]] Clock::time_point opened() const { return opened_; }
  [[nodiscard]] bool is_format(std::string_view name) const {
    return std::string_view{format_->iformat->name}.starts_with(name);
  }

  /// FFmpeg makes them up for the others, mostly at 25 a second.
  [[nodiscard]] bool has_timestamps() const;
  /// Whether it is a URL whose server does not say how many bytes will come.
  [[nodiscard]] bool lacks_size() const;

  /// Gives a camera or network the options' timeout, from now, to answer.
  void start_timeout(double extra_seconds = 0);
  [[nodiscard]] bool should_give_up() const;
  [[nodiscard]] bool has_timed_out() const { return context_.timed_out; }

 private:
  void open();
  void probe();
  bool is_interrupted();
  [[noreturn]] void refuse(int code) const;

  Location location_;
  SourceContext& context_;
  Clock::time_point deadline_ = Clock::time_point::max();
  Clock::time_point opened_;
  std::optional<std::int64_t> probed_bytes_;  ///< while probing lasts
  std::optional<PipeReader> pipe_;
  Owned<AVFormatContext> format_;
  AVStream* video_ = nullptr;
};

/// False for an AVI that was written to a pipe, whose header holds a huge placeholder.
inline bool states_its_length(const AVStream& video) { return video.nb_frames < 1 << 30; }

/// How long a regular file plays, from as little of it as will tell. Zero if none does.
double stated_seconds(const std::filesystem::path& file);

}  // namespace flowtrack::media
