#include "media/damage.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "core/log.hpp"
#include "core/secrets.hpp"
#include "media/ffmpeg.hpp"

namespace flowtrack::media {
namespace {

thread_local std::string logged_error;

/// Other users of FFmpeg in this process have their own meaning for `opaque`.
std::mutex listeners_mutex;
std::set<const void*> listeners;

std::mutex secrets_mutex;
std::vector<std::string> secrets;

std::string fit_to_show(std::string message) {
  std::ranges::replace(message, '\n', ' ');
  message.erase(message.find_last_not_of(" .") + 1);
  const std::lock_guard lock{secrets_mutex};
  return without_words(without_secrets_in_urls(message), secrets);
}

void* opaque_of(void* context) {
  const AVClass* kind = context != nullptr ? *static_cast<const AVClass**>(context) : nullptr;
  if (kind == avformat_get_class()) return static_cast<AVFormatContext*>(context)->opaque;
  if (kind == avcodec_get_class()) return static_cast<AVCodecContext*>(context)->opaque;
  return nullptr;
}

/// Errors about metadata, those that whole files give when they start on an open GOP, and failed
/// reads, which are judged by their code.
bool is_harmless(std::string_view message) {
  constexpr std::array kHarmless{
      "APP fields", "SEI",         "mmco: unref short", "number of reference frames",
      "EXIF",       "TIFF header", "Read error"};
  return std::ranges::any_of(
      kHarmless, [&](const char* part) { return message.find(part) != std::string_view::npos; });
}

void on_log(void* context, int level, const char* format, va_list arguments) {
  if (level > AV_LOG_WARNING) return;
  std::array<char, 512> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  const std::string message = fit_to_show(text.data());
  log().debug("FFmpeg: {}", message);
  if (level > AV_LOG_ERROR || message.empty() || is_harmless(text.data())) return;
  logged_error = message;
  void* opaque = opaque_of(context);
  const std::lock_guard lock{listeners_mutex};
  if (listeners.contains(opaque)) static_cast<Damage*>(opaque)->note(message);
}

}  // namespace

void capture_ffmpeg_log() {
  static std::once_flag once;
  std::call_once(once, av_log_set_callback, on_log);
}

void hide_from_ffmpeg_log(std::string_view url) {
  const std::lock_guard lock{secrets_mutex};
  for (std::string& word : secret_words(url)) {
    if (std::ranges::count(secrets, word) == 0) secrets.push_back(std::move(word));
  }
}

std::string take_logged_error() { return std::exchange(logged_error, {}); }

Damage::Damage() {
  capture_ffmpeg_log();
  const std::lock_guard lock{listeners_mutex};
  listeners.insert(this);
}

Damage::~Damage() {
  const std::lock_guard lock{listeners_mutex};
  listeners.erase(this);
}

void Damage::note(std::string_view sign) {
  const std::lock_guard lock{mutex_};
  if (count_++ == 0) first_sign_ = sign;
}

void Damage::forgive(int count) {
  const std::lock_guard lock{mutex_};
  count_ = std::min(count_, count);
}

int Damage::count() const {
  const std::lock_guard lock{mutex_};
  return count_;
}

std::string Damage::first_sign() const {
  const std::lock_guard lock{mutex_};
  return count_ > 0 ? first_sign_ : "";
}

}  // namespace flowtrack::media
