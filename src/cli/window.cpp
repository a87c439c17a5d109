#include "cli/window.hpp"

#include <utility>

#include "core/log.hpp"
#include "core/output_file.hpp"
#include "device/corners.hpp"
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
       changed = changed || event.type != SDL_MOUSEMOTION || pressed_) {
    if (event.type == SDL_QUIT) stop_.request();
    if (event.type == SDL_KEYDOWN) on_key(event.key.keysym.sym);
    if (overlay_ && view_.index >= 0) on_mouse(event);
  }
  if (viewer_.take(view_)) {
    clicked_.clear();
    dragged_.clear();
    measure_rate();
    changed = true;
  }
  if (!changed || view_.index < 0) return;
  draw_text(captioned_.assign(view_.picture.frame()), captions(), Corner::top_left);
  std::vector<Corners> boxes = dragged_;
  if (const auto box = dragged_box(pointer_)) boxes.push_back(*box);
  screen_.show(captioned_.frame(), viewer_.sample_aspect(), clicked_, boxes);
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

void Window::on_mouse(const SDL_Event& event) {
  if (event.type == SDL_MOUSEMOTION) pointer_ = screen_.to_picture(event.motion.x, event.motion.y);
  if (event.type != SDL_MOUSEBUTTONDOWN && event.type != SDL_MOUSEBUTTONUP) return;
  pointer_ = screen_.to_picture(event.button.x, event.button.y);
  const bool is_inside = as_plane(view_.picture.frame()).contains({pointer_.x, pointer_.y});
  if (event.type == SDL_MOUSEBUTTONDOWN) {
    if (is_inside && event.button.button == SDL_BUTTON_LEFT) pressed_ = pointer_;
    if (is_inside && event.button.button == SDL_BUTTON_RIGHT) remove_at(pointer_);
    return;
  }
  if (event.button.button != SDL_BUTTON_LEFT || !pressed_) return;
  if (const auto box = dragged_box(pointer_)) {
    viewer_.post(Edit{
        .kind = Edit::Kind::add_box, .frame = view_.index, .corners = dragged_.emplace_back(*box)});
  } else {
    viewer_.post(Edit{Edit::Kind::add, view_.index, clicked_.emplace_back(*pressed_)});
  }
  pressed_.reset();
}

std::optional<Corners> Window::dragged_box(Vec2 place) const {
  if (!pressed_) return {};
  const Frame& picture = view_.picture.frame();
  place = {std::clamp(place.x, 0.0F, static_cast<float>(picture.width - 1)),
           std::clamp(place.y, 0.0F, static_cast<float>(picture.height - 1))};
  const Vec2 size{std::abs(place.x - pressed_->x), std::abs(place.y - pressed_->y)};
  constexpr float kLeastSide = 6;  // pixels, of both the window and the picture
  if (std::min(size.x, size.y) * std::min(screen_.zoom(), 1.0F) < kLeastSide) return {};
  return box(std::min(place.x, pressed_->x), std::min(place.y, pressed_->y), size.x, size.y);
}

/// The point that is near, or else an object that lies there.
void Window::remove_at(Vec2 place) {
  constexpr float kReach = 16;  // window pixels
  const auto distance = [&](const Track& track) {
    return std::hypot(track.position.x - place.x, track.position.y - place.y);
  };
  const auto nearest = std::ranges::min_element(view_.tracks, {}, distance);
  const bool is_near =
      nearest != view_.tracks.end() && distance(*nearest) * screen_.zoom() <= kReach;
  const auto object = std::ranges::find_if(view_.objects, [&](const TrackedObject& each) {
    const auto [x, y] = inverted(onto(as_quad(each.corners)))({place.x, place.y});
    return std::min(x, y) >= 0 && std::max(x, y) <= 1;
  });
  // Detected points are everywhere, so inside an object they give way to it.
  if (is_near && (nearest->added || object == view_.objects.end())) {
    viewer_.post(Edit{Edit::Kind::remove, view_.index, {}, nearest->id});
  } else if (object != view_.objects.end()) {
    viewer_.post(Edit{Edit::Kind::remove_object, view_.index, {}, object->id});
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
    lines.insert(lines.end(), {"Click: add a point", "Drag: add a box", "Right click: remove one",
                               "R: reset the tracks", "T: trails", "C: colours"});
  if (viewer_.can_pause()) lines.insert(lines.end(), {"Space: pause", "Right arrow: step"});
  lines.insert(lines.end(), {"S: save a snapshot", "Q: quit"});
  return lines;
}

}  // namespace flowtrack::cli
