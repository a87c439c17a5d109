// cv::Mat in and out. Only this header needs OpenCV, and only its core module.
//
//   for (const flowtrack::Track& track : tracker.track(flowtrack::as_frame(mat))) ...
#pragma once

#include <opencv2/core.hpp>

#include "flowtrack/error.hpp"
#include "flowtrack/flow.hpp"
#include "flowtrack/frame.hpp"

namespace flowtrack {

/// A view of an 8-bit gray or BGR matrix, which must outlive it. Regions of interest are fine.
inline Frame as_frame(const cv::Mat& mat, std::optional<double> time = {}) {
  if (mat.empty() || mat.dims != 2 || (mat.type() != CV_8UC1 && mat.type() != CV_8UC3)) {
    throw UsageError{"a cv::Mat must hold 8-bit gray or BGR pixels"};
  }
  return {mat.channels() == 1 ? PixelFormat::gray : PixelFormat::bgr,
          mat.cols,
          mat.rows,
          {mat.data},
          {static_cast<std::ptrdiff_t>(mat.step[0])},
          time};
}

/// A view, to be read only, of a host frame's first plane: its luma, if it is YUV.
inline cv::Mat as_mat(const Frame& frame) {
  if (frame.on_gpu) throw UsageError{"a frame on the GPU cannot be a cv::Mat"};
  const bool packed = frame.format == PixelFormat::rgb || frame.format == PixelFormat::bgr;
  return {frame.height, frame.width, packed ? CV_8UC3 : CV_8UC1,
          const_cast<std::uint8_t*>(frame.planes[0]), static_cast<std::size_t>(frame.strides[0])};
}

inline cv::Point2f as_point(Vec2 position) { return {position.x, position.y}; }

}  // namespace flowtrack
