// FFmpeg's headers, and its errors as exceptions.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavfilter/avfilter.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/pixdesc.h>
}

#include <string>

#include "core/fail.hpp"
#include "flowtrack/frame.hpp"
#include "media/handles.hpp"

namespace flowtrack::media {

inline constexpr AVRational kMicroseconds{1, AV_TIME_BASE};
/// For decoders, which count the padding of rows too. The exact limit is checked on each frame.
inline constexpr std::int64_t kMaxPaddedPixels = kMaxFramePixels + std::int64_t{64} * kMaxFrameSide;

std::string error_text(int code);

/// Passes a result on, or throws "`what`: FFmpeg's words".
int check(int result, std::string_view what);

/// Takes over what one of FFmpeg's allocators returned.
template <class T>
Owned<T> own(T* object) {
  if (object == nullptr) throw std::bad_alloc{};
  return Owned<T>{object};
}

FramePtr make_frame(AVPixelFormat format, int width, int height);

std::int64_t bytes_of(const AVFrame& frame);

/// A copy of a `yuv420` or `nv12` host picture, at the top left of a frame at least as large.
FramePtr copy_to_frame(const Frame& picture, int width, int height);

/// As the `scale` filter spells them.
const char* range_name(bool full_range);
const char* matrix_name(ColourMatrix matrix);

/// Opens the usual decoder for a stream. `opaque` is as for Damage.
Owned<AVCodecContext> open_decoder(const AVCodecParameters& stream, AVRational time_base,
                                   int threads, bool low_delay, void* opaque,
                                   std::string_view name);

class Dictionary {
 public:
  Dictionary() = default;
  Dictionary(const Dictionary&) = delete;
  Dictionary& operator=(const Dictionary&) = delete;
  ~Dictionary() { av_dict_free(&entries_); }

  template <class Value>
  void set(const char* key, const Value& value) {
    av_dict_set(&entries_, key, fmt::format("{}", value).c_str(), 0);
  }
  AVDictionary** address() { return &entries_; }

 private:
  AVDictionary* entries_ = nullptr;
};

}  // namespace flowtrack::media
