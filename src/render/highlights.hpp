#pragma once

#include <functional>
#include <map>
#include <span>

#include "flowtrack/measures.hpp"
#include "kernels/drawing/ink.hpp"
#include "render/sticker.hpp"

namespace flowtrack {

/// What makes the user's points and objects stand out: a ring or an outline, a label, the whole way
/// that each has come, and a cross where it was lost.
class Highlights {
 public:
  /// More of the user's points than this are a crowd, and are drawn as one.
  static constexpr int kMostPoints = 32;
  using Name = std::function<std::string(Subject kind, std::int64_t id)>;

  /// For pictures like `shape`. What has no name is labelled with its id.
  Highlights(const Frame& shape, Name name);

  /// Goes on to `frame`. `clicked` has further rows for the frame before.
  void advance(const TrackedFrame& clicked, const TrackedFrame& frame,
               const OverlayOptions& options);
  void forget_object(std::int64_t id) { courses_.erase({Subject::object, id}); }

  [[nodiscard]] std::span<const kernels::Stroke> strokes() const { return strokes_; }
  /// Whether the strokes hold the trails of the user's points.
  [[nodiscard]] bool traces_points() const { return traces_points_; }
  /// On a YUV host picture.
  void write_labels(const Frame& canvas) const;

 private:
  struct Place {
    kernels::Vec2 position;
    std::int64_t frame = 0;
    bool follows_gap = false;
  };
  struct Course {
    Sticker label;
    unsigned colour = 0;
    std::vector<Place> trail{};
    float spacing = 0;  ///< of the trail's places, which grows with their number
    std::optional<Corners> corners{};
    bool is_visible = false;
    bool was_visible = false;
  };

  void note(const TrackedFrame& frame);
  Course& extend(Subject kind, std::int64_t id, Vec2 position, std::int64_t frame);
  void trace(const Course& course, std::int64_t first_frame);
  void mark(const Course& course);
  void line(kernels::Vec2 from, kernels::Vec2 to, unsigned colour, bool is_bold);

  Frame shape_;
  Name name_;
  float unit_;  ///< half the width of an outline
  bool is_crowd_ = false;
  bool traces_points_ = false;
  std::map<std::pair<Subject, std::int64_t>, Course> courses_;
  std::vector<kernels::Stroke> strokes_;
};

}  // namespace flowtrack
