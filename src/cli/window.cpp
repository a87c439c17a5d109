#include "cli/window.hpp"

#include <utility>

#include "core/log.hpp"
#include "core/output_file.hpp"
#include "kernels/image/pyramid.hpp"
#include "media/still.hpp"
#include "render/text.hpp"

namespace flowtrack::cli {

Window::Window(const std::string& title, const RunOptions& options, Viewer& viewer, Stop& stop)
    : viewer_{viewer},
      stop_{stop},
      screen_{"flowtrack: " + title},
      overlay_{options.task == Task::track ? std::optional{options.overlay} : std::nullopt},
      trail_{overlay_ && overlay_->trail != 0 ? overlay_->trail : OverlayOptions{}.trail} {}

void Window::update() {
  bool changed = false;
  for (SDL_Event event; SDL_PollEvent(&event) != 0;
       changed = changed || event.type != SDL_MOUSEMOTION) {
    if (event.type == SDL_QUIT) stop_.request();
    if (event.type == SDL_KEYDOWN) on_key(event.key.keysym.sym);
    if (event.type == SDL_MOUSEBUTTONDOWN && overlay_) on_click(event.button);
  }
  if (viewer_.take(view_)) {
    clicked_.clear();
    measure_rate();
    changed = true;
  }
  if (!changed || view_.index < 0) return;
  draw_text(captioned_.assign(view_.picture.frame()), captions(), Corner::top_left);
  screen_.show(captioned_.frame(), viewer_.sample_aspect(), clicked_);
}

void Window::on_key(SDL_Keycode key) {
  if (key == SDLK_q || key == SDLK_ESCAPE) stop_.request();
  if (key == SDLK_h || key == SDLK_F1) shows_help_ = !shows_help_;
  if (key == SDLK_s) save_snapshot();
  if (key == SDLK_SPACE && viewer_.can_pause()) viewer_.set_paused(!viewer_.paused());
  if ((key == SDLK_RIGHT || key == SDLK_PERIOD) && viewer_.can_pause()) viewer_.step();
  if (overlay_) on_point_key(key);
}

void Window::on_point_key(SDL_Keycode key) {
  if (key == SDLK_r) viewer_.post(Edit{Edit::Kind::restart, view_.index});
  if (key != SDLK_t && key != SDLK_c) return;
  OverlayOptions& overlay = *overlay_;
  if (key == SDLK_t) overlay.trail = overlay.trail != 0 ? 0 : trail_;
  if (key == SDLK_c) {
    constexpr std::array kNames{"direction", "speed", "id"};
    const auto next = (static_cast<std::size_t>(overlay.colour) + 1) % kNames.size();
    overlay.colour = static_cast<Colouring>(next);
    notice_ = fmt::format("coloured by {}", kNames[next]);
    noticed_ = Clock::now();
  }
  viewer_.post(overlay);
}

void Window::on_click(const SDL_MouseButtonEvent& click) {
  constexpr float kReach = 16;  // window pixels
  const Vec2 place = screen_.to_picture(click.x, click.y);
  const Frame& picture = view_.picture.frame();
  if (!kernels::Plane{.width = picture.width, .height = picture.height}.contains(
          {place.x, place.y}))
    return;
  if (click.button == SDL_BUTTON_LEFT) {
    clicked_.push_back(place);
    viewer_.post(Edit{Edit::Kind::add, view_.index, place});
  }
  const auto distance = [&](const Track& track) {
    return std::hypot(track.position.x - place.x, track.position.y - place.y);
  };
  const auto nearest = std::ranges::min_element(view_.tracks, {}, distance);
  if (click.button == SDL_BUTTON_RIGHT && nearest != view_.tracks.end() &&
      distance(*nearest) * screen_.zoom() <= kReach) {
    viewer_.post(Edit{Edit::Kind::remove, view_.index, {}, nearest->id});
  }
}

void Window::save_snapshot() {
  try {
    std::string name;
    for (int number = 1; name.empty() || std::filesystem::exists(name); ++number)
      name = fmt::format("flowtrack-{:04}.png", number);
    OutputFile file{name, false};
    file.write(media::encode_png(view_.picture.frame()));
    file.commit();
    notice_ = "saved " + name;
  } catch (const Error& error) {  // no reason to end a recording
    notice_ = error.what();
  }
  noticed_ = Clock::now();
  log().info("{}", notice_);
}

void Window::measure_rate() {
  const double seconds = seconds_since(rate_since_);
  if (seconds < 0.5) return;
  rate_ = static_cast<double>(view_.presented - std::exchange(presented_then_, view_.presented)) /
          seconds;
  rate_since_ = Clock::now();
}

std::vector<std::string> Window::captions() const {
  constexpr double kNoticeSeconds = 3;
  std::vector<std::string> lines{fmt::format(
      "{}   {:.1f} ms{}   H: help",
      viewer_.paused() ? fmt::format("paused at frame {}", view_.index)
                       : fmt::format("{:.0f} fps", rate_),
      1000 * view_.latency, overlay_ ? fmt::format("   {} points", view_.tracks.size()) : "")};
  if (!notice_.empty() && seconds_since(noticed_) < kNoticeSeconds) lines.push_back(notice_);
  if (!shows_help_) return lines;
  if (overlay_)
    lines.insert(lines.end(), {"Click: add a point", "Right click: remove one",
                               "R: reset the tracks", "T: trails", "C: colours"});
  if (viewer_.can_pause()) lines.insert(lines.end(), {"Space: pause", "Right arrow: step"});
  lines.insert(lines.end(), {"S: save a snapshot", "Q: quit"});
  return lines;
}

}  // namespace flowtrack::cli
