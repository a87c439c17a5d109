#include "demo/scene.hpp"

#include <opencv2/imgproc.hpp>

#include "demo/artwork.hpp"

namespace flowtrack {
namespace {

/// An ellipse about the picture's centre, gone round once; lengths are shares of the picture.
struct Orbit {
  cv::Point2d reach;
  double start = 0;  ///< turns
  double way = 1;    ///< 1 is clockwise
  double spin = 0;   ///< the layer's own turns meanwhile
  double sway = 0;   ///< radians, back and forth
  double zoom = 0;   ///< the scale goes between 1 and 1 + twice this
};

/// A flat picture in motion. The first covers everything; the others are discs.
struct Layer {
  cv::Mat texture;
  Orbit orbit;

  [[nodiscard]] cv::Point2d middle() const {
    return {(texture.cols - 1) / 2.0, (texture.rows - 1) / 2.0};
  }
  [[nodiscard]] double radius() const { return texture.cols / 2.0 - 2; }

  /// From texture to picture.
  [[nodiscard]] cv::Matx33d pose(int frame, cv::Size size) const {
    const double phase = 2 * CV_PI * frame / DemoScene::kFrames;
    const double angle = orbit.spin * phase + orbit.sway * std::sin(phase);
    const double scale = 1 + orbit.zoom * (1 - std::cos(phase));
    const double along = orbit.way * phase + 2 * CV_PI * orbit.start;
    const double c = scale * std::cos(angle);
    const double s = scale * std::sin(angle);
    return cv::Matx33d{c, -s, size.width * (0.5 + orbit.reach.x * std::cos(along)),
                       s, c,  size.height * (0.5 + orbit.reach.y * std::sin(along)),
                       0, 0,  1} *
           cv::Matx33d{1, 0, -middle().x, 0, 1, -middle().y, 0, 0, 1};
  }
};

cv::Point2d apply(const cv::Matx33d& map, cv::Point2d point) {
  const cv::Point3d mapped = map * point;
  return {mapped.x, mapped.y};
}

void draw_disc(const Layer& layer, const cv::Matx33d& pose, cv::Mat& picture) {
  const cv::Point2d centre = apply(pose, layer.middle());
  const double radius = layer.radius() * std::hypot(pose(0, 0), pose(0, 1));
  const cv::Point2d reach{radius + 2, radius + 2};
  const cv::Rect box =
      cv::Rect{cv::Point{centre - reach}, cv::Point{centre + reach}} & cv::Rect{{}, picture.size()};
  if (box.empty()) return;
  const cv::Matx23d into_box = cv::Matx23d{1, 0, -1.0 * box.x, 0, 1, -1.0 * box.y} * pose;
  cv::Mat disc;
  cv::warpAffine(layer.texture, disc, into_box, box.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  for (int y = 0; y < box.height; ++y) {
    for (int x = 0; x < box.width; ++x) {
      const double cover =
          std::clamp(radius + 0.5 - cv::norm(cv::Point2d(box.x + x, box.y + y) - centre), 0.0, 1.0);
      auto& pixel = picture.at<cv::Vec3b>(box.y + y, box.x + x);
      pixel = cv::Vec3d{pixel} * (1 - cover) + cv::Vec3d{disc.at<cv::Vec3b>(y, x)} * cover;
    }
  }
}

}  // namespace

struct DemoScene::Parts {
  cv::Size size;
  std::vector<Layer> layers;  ///< back to front
  cv::Mat picture;
  cv::Mat yuv;

  [[nodiscard]] std::size_t layer_at(cv::Point2d position, int frame) const {
    std::size_t top = layers.size() - 1;
    for (; top > 0; --top) {
      const Layer& layer = layers[top];
      if (cv::norm(apply(layer.pose(frame, size).inv(), position) - layer.middle()) <
          layer.radius())
        break;
    }
    return top;
  }
};

DemoScene::DemoScene(int width, int height) : parts_{std::make_unique<Parts>()} {
  const double unit = height / 720.0;
  const auto planet = [&](double side, const cv::Scalar& low, const cv::Scalar& high) {
    return paint_planet(cvRound(side * unit), unit, low, high, static_cast<int>(side));
  };
  parts_->size = {width, height};
  parts_->layers = {
      {paint_nebula({width * 13 / 10, height * 3 / 2}, unit),
       {.reach = {0.06, 0.07}, .sway = 0.13, .zoom = 0.09}},
      {planet(330, {150, 84, 26}, {120, 190, 150}),
       {.reach = {0.2, 0.1}, .start = 0.3, .sway = 1.3}},
      {planet(210, {40, 66, 150}, {130, 190, 250}),
       {.reach = {0.36, 0.29}, .start = 0.7, .way = -1, .sway = -1, .zoom = 0.1}},
      {planet(130, {120, 110, 112}, {235, 228, 225}),
       {.reach = {0.42, 0.36}, .start = 0.85, .spin = 1}},
  };
}

DemoScene::DemoScene(DemoScene&&) noexcept = default;
DemoScene& DemoScene::operator=(DemoScene&&) noexcept = default;
DemoScene::~DemoScene() = default;

Frame DemoScene::render(int index) {
  auto& [size, layers, picture, yuv] = *parts_;
  // Chroma wants even sides; an odd picture leaves the last line out.
  const cv::Size even{size.width + size.width % 2, size.height + size.height % 2};
  cv::warpAffine(layers[0].texture, picture, layers[0].pose(index, size).get_minor<2, 3>(0, 0),
                 even, cv::INTER_LINEAR, cv::BORDER_REFLECT);
  for (std::size_t i = 1; i < layers.size(); ++i)
    draw_disc(layers[i], layers[i].pose(index, size), picture);
  cv::cvtColor(picture, yuv, cv::COLOR_BGR2YUV_I420);
  const std::ptrdiff_t luma = even.area();
  return {PixelFormat::yuv420,
          size.width,
          size.height,
          {yuv.data, yuv.data + luma, yuv.data + luma * 5 / 4},
          {even.width, even.width / 2, even.width / 2},
          static_cast<double>(index) / kFrameRate,
          {ColourMatrix::bt601, false}};
}

std::optional<Vec2> DemoScene::follow(Vec2 position, int from, int to) const {
  const cv::Size size = parts_->size;
  const cv::Point2d start{position.x, position.y};
  const std::size_t index = parts_->layer_at(start, from);
  const Layer& layer = parts_->layers[index];
  const cv::Point2d end = apply(layer.pose(to, size) * layer.pose(from, size).inv(), start);
  const bool inside = cv::Rect2d{-0.5, -0.5, 1.0 * size.width, 1.0 * size.height}.contains(end);
  if (!inside || parts_->layer_at(end, to) != index) return std::nullopt;
  return Vec2{static_cast<float>(end.x), static_cast<float>(end.y)};
}

}  // namespace flowtrack
