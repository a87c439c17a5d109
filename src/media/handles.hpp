// Owners of FFmpeg's objects, for code that holds them without looking inside.
#pragma once

#include <memory>

extern "C" {
struct AVBSFContext;
struct AVCodecContext;
struct AVCodecParameters;
struct AVFilterGraph;
struct AVFormatContext;
struct AVFrame;
struct AVIOContext;
struct AVPacket;
}

namespace flowtrack::media {

struct Release {
  void operator()(AVBSFContext* filter) const;
  void operator()(AVCodecContext* codec) const;
  void operator()(AVCodecParameters* parameters) const;
  void operator()(AVFilterGraph* graph) const;
  void operator()(AVFormatContext* format) const;  ///< an input or an output
  void operator()(AVFrame* frame) const;
  void operator()(AVIOContext* custom) const;
  void operator()(AVPacket* packet) const;
};

template <class T>
using Owned = std::unique_ptr<T, Release>;
using FramePtr = Owned<AVFrame>;
using PacketPtr = Owned<AVPacket>;

}  // namespace flowtrack::media
