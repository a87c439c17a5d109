#include "support/scenes.hpp"

#include <algorithm>

namespace flowtrack::test {

cv::Mat texture(cv::Size size, int seed) {
  cv::RNG random{static_cast<std::uint64_t>(seed) + 1};
  cv::Mat sum = cv::Mat::zeros(size, CV_32F);
  for (const double sigma : {1.5, 4.0, 12.0}) {
    constexpr int kWrap = 48;
    cv::Mat noise{size, CV_32F};
    random.fill(noise, cv::RNG::NORMAL, 0, 1);
    cv::copyMakeBorder(noise, noise, kWrap, kWrap, kWrap, kWrap, cv::BORDER_WRAP);
    cv::GaussianBlur(noise, noise, {}, sigma);
    sum += 70 * sigma * noise(cv::Rect{{kWrap, kWrap}, size});
  }
  sum.convertTo(sum, CV_8U, 1, 128);
  return sum;
}

std::vector<cv::Mat> extreme_pictures(cv::Size size, int seed) {
  std::vector<cv::Mat> pictures{cv::Mat{size, CV_8U}, cv::Mat{size, CV_8U, cv::Scalar{0}},
                                cv::Mat{size, CV_8U, cv::Scalar{255}}};
  cv::RNG{static_cast<std::uint64_t>(seed) + 1}.fill(pictures[0], cv::RNG::UNIFORM, 0, 256);
  for (const int side : {1, 2, 4}) {
    pictures.emplace_back(size, CV_8U)
        .forEach<std::uint8_t>([=](std::uint8_t& pixel, const int* at) {
          pixel = ((at[0] + seed) / side + at[1] / side) % 2 == 0 ? 0 : 255;
        });
  }
  return pictures;
}

Pose shifted(double x, double y) { return {1, 0, x, 0, 1, y}; }

cv::Mat view(const cv::Mat& texture, const Pose& pose, cv::Size size) {
  cv::Mat picture;
  cv::warpAffine(texture, picture, pose, size, cv::INTER_LANCZOS4, cv::BORDER_WRAP);
  return picture;
}

std::vector<Vec2> grid_points(cv::Size size, int pitch, int margin) {
  std::vector<Vec2> points;
  for (int y = margin; y < size.height - margin; y += pitch) {
    for (int x = margin; x < size.width - margin; x += pitch)
      points.push_back({static_cast<float>(x), static_cast<float>(y)});
  }
  return points;
}

const Track* History::find(int frame, std::int64_t id) const {
  const auto& tracks = frames.at(frame).tracks;
  const auto found = std::ranges::find(tracks, id, &Track::id);
  return found != tracks.end() ? &*found : nullptr;
}

std::map<int, EventKind> History::events_of(std::int64_t id) const {
  std::map<int, EventKind> events;
  for (const TrackedFrame& frame : frames) {
    const auto found = std::ranges::find(frame.events, id, &Event::id);
    if (found != frame.events.end()) events[static_cast<int>(frame.index)] = found->kind;
  }
  return events;
}

std::vector<double> History::errors(int frame, const std::function<Pose(int)>& pose) const {
  std::vector<double> errors;
  for (const Track& track : frames.at(frame)) {
    int birth = 0;
    while (find(birth, track.id) == nullptr) ++birth;
    if (birth == frame) continue;
    const Vec2 start = find(birth, track.id)->position;
    Pose undo;
    cv::invertAffineTransform(pose(birth), undo);
    const cv::Vec2d texel = undo * cv::Vec3d{start.x, start.y, 1};
    errors.push_back(cv::norm(pose(frame) * cv::Vec3d{texel[0], texel[1], 1} -
                              cv::Vec2d{track.position.x, track.position.y}));
  }
  return errors;
}

History run(Tracker& tracker, const Film& film, int frames) {
  History history;
  for (int frame = 0; frame < frames; ++frame)
    history.frames.push_back(tracker.track(as_frame(film(frame))));
  return history;
}

History follow(const std::vector<Vec2>& points, const Film& film, int frames,
               const Compute& compute, TrackerOptions options) {
  options.max_points = 0;
  Tracker tracker{options, compute};
  for (const Vec2 point : points) tracker.add_point(point);
  return run(tracker, film, frames);
}

double percentile(std::vector<double> values, double share) {
  if (values.empty()) return NAN;
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

}  // namespace flowtrack::test
