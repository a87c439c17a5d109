#pragma once

#include "formats/points_file.hpp"
#include "pipeline/lost_points.hpp"
#include "pipeline/report.hpp"
#include "render/renderer.hpp"
#include "tracking/point_tracker.hpp"

namespace flowtrack {

/// A Tracker with the user's points fed to it, each in its own frame.
class TrackStage final : public Stage {
 public:
  /// `points` must outlive it. A viewer's clicks become points too.
  TrackStage(const Settings& settings, Device& device, std::span<const AddedPoint> points,
             bool draws, Viewer* viewer);

  void submit(Job& job) override;
  void collect(Job& job) override;
  [[nodiscard]] bool needs_colour() const override {
    return settings_.tracker.channel != Channel::luma;
  }
  [[nodiscard]] bool may_drop(std::int64_t index) const override;

  [[nodiscard]] PointTracker& tracker() { return tracker_; }
  [[nodiscard]] const PointTotals& totals() const { return totals_; }
  [[nodiscard]] const LostPoints& lost() const { return lost_; }
  /// Those whose frame has not come.
  [[nodiscard]] std::span<const AddedPoint> waiting() const { return points_.subspan(placed_); }

 private:
  Settings settings_;
  std::span<const AddedPoint> points_;
  std::size_t placed_ = 0;
  bool draws_;
  Viewer* viewer_;
  PointTotals totals_;
  LostPoints lost_;
  Device& device_;
  DeviceContext context_{device_};
  PointTracker tracker_;
  Renderer renderer_;
};

}  // namespace flowtrack
