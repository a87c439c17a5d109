#pragma once

#include <mutex>
#include <string>

namespace flowtrack::media {

/// Counts the signs that an input is damaged, from any thread.
///
/// Some damage, such as a cut Matroska file, shows only in FFmpeg's log. So errors that are logged
/// by a demuxer or decoder whose `opaque` points here count too.
class Damage {
 public:
  Damage();
  Damage(const Damage&) = delete;
  Damage& operator=(const Damage&) = delete;
  ~Damage();

  void note(std::string_view sign);
  /// Forgets all but the first `count` signs.
  void forgive(int count = 0);

  [[nodiscard]] int count() const;
  [[nodiscard]] std::string first_sign() const;

 private:
  mutable std::mutex mutex_;
  int count_ = 0;
  std::string first_sign_;
};

/// Sends FFmpeg's log to ours, at the debug level. It is the process's one FFmpeg log callback.
void capture_ffmpeg_log();

/// FFmpeg quotes pieces of a URL, and servers' answers that repeat them. From now on, the words of
/// this one's secrets are starred out wherever they stand.
void hide_from_ffmpeg_log(std::string_view url);

/// The last error that FFmpeg logged on this thread, which says more than its error codes. Taking
/// it clears it.
std::string take_logged_error();

}  // namespace flowtrack::media
