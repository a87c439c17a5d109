// Dense optical flow: the motion of every pixel from one frame to the next.
//
//   flowtrack::DenseFlow dense;
//   for (const flowtrack::Frame& frame : frames) {
//     const flowtrack::FlowField& flow = dense.next(frame);
//     if (!flow.empty()) use(flow.at(x, y));
//   }
//
// The same pixels give the same bits on every backend. A DenseFlow is used by one thread at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "flowtrack/error.hpp"
#include "flowtrack/frame.hpp"
#include "flowtrack/options.hpp"

namespace flowtrack {

/// What the earlier frame shows at (x, y), the later one shows at (x, y) + at(x, y).
struct FlowField {
  int width = 0;
  int height = 0;
  std::vector<Vec2> vectors;  ///< row by row, in pixels; none after the first frame
  /// If asked for: 1 where the backward flow leads back, 0 where the pixel is covered, leaves the
  /// picture or was matched wrongly.
  std::vector<std::uint8_t> valid;

  [[nodiscard]] bool empty() const { return vectors.empty(); }
  [[nodiscard]] Vec2 at(int x, int y) const {
    return vectors[static_cast<std::size_t>(y) * width + x];
  }
  bool operator==(const FlowField&) const = default;
};

struct FlowOptions {
  /// Fill FlowField::valid, which doubles the work.
  bool validity = false;
};

class DenseFlow {
 public:
  static constexpr int kMaxInFlight = 3;

  /// Throws Error if CUDA is demanded but unusable. All frames must be of the first one's size.
  explicit DenseFlow(const FlowOptions& options = {}, const Compute& compute = {});
  DenseFlow(DenseFlow&&) noexcept;
  DenseFlow& operator=(DenseFlow&&) noexcept;
  ~DenseFlow();

  /// Blocks, and returns the flow from the frame before to this one. It lasts until the next call.
  const FlowField& next(const Frame& frame);

  /// The two halves of `next`, which work as Tracker's do.
  void submit(const Frame& frame);
  void collect(FlowField& result);
  [[nodiscard]] int in_flight() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace flowtrack
