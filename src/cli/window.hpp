#pragma once

#include <vector>

#include "cli/screen.hpp"
#include "cli/viewer.hpp"

namespace flowtrack::cli {

/// The preview: what is shown over the picture, and what keys and clicks do. Main thread only.
class Window {
 public:
  /// Quitting requests `stop`.
  Window(const std::string& title, const RunOptions& options, Viewer& viewer, Stop& stop);

  /// Serves waiting events and shows the newest frame. It does not block.
  void update();

 private:
  void on_key(SDL_Keycode key);
  void on_point_key(SDL_Keycode key);
  void on_mouse(const SDL_Event& event);
  /// From where the left button went down to `place`. Nothing if that is a click.
  [[nodiscard]] std::optional<Corners> dragged_box(Vec2 place) const;
  void remove_at(Vec2 place);
  void save_snapshot();
  void measure_rate();
  [[nodiscard]] std::vector<std::string> captions() const;

  Viewer& viewer_;
  Stop& stop_;
  Screen screen_;
  Viewer::View view_;
  Picture captioned_;
  std::optional<OverlayOptions> overlay_;  ///< if it shows points, which can then be edited
  int trail_;                              ///< its length while it is on
  std::vector<Vec2> clicked_;              ///< since the frame that is shown
  std::vector<Corners> dragged_;
  std::optional<Vec2> pressed_;  ///< where the left button went down
  Vec2 pointer_;
  bool shows_help_ = false;
  std::string notice_;
  Clock::time_point noticed_;
  double rate_ = 0;
  Clock::time_point rate_since_ = Clock::now();
  std::int64_t presented_then_ = 0;
};

}  // namespace flowtrack::cli
