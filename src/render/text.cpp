#include "render/text.hpp"

#include <opencv2/imgproc.hpp>

#include "core/layout.hpp"

namespace flowtrack {

void draw_text(const Frame& canvas, std::span<const std::string> lines, Corner corner) {
  constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;
  const double scale = std::max(std::min(canvas.height / 1000.0, canvas.width / 1400.0), 0.35);
  const int thickness = std::max(1, cvRound(1.6 * scale));
  const int line_height = cvRound(36 * scale);
  const int padding = line_height / 3;
  int text_width = 0;
  for (const std::string& line : lines) {
    text_width =
        std::max(text_width, cv::getTextSize(line, kFont, scale, thickness, nullptr).width);
  }
  const int height = line_height * static_cast<int>(lines.size()) + padding;
  const int top = corner == Corner::top_left ? 0 : canvas.height - height;
  const cv::Rect box = cv::Rect{0, top, text_width + 2 * padding, height} &
                       cv::Rect{0, 0, canvas.width, canvas.height};

  cv::Mat luma{canvas.height, canvas.width, CV_8U, writable(canvas, 0),
               static_cast<std::size_t>(canvas.strides[0])};
  luma(box).convertTo(luma(box), CV_8U, 0.3, 12);
  for (int i = 0; i < std::ssize(lines); ++i) {
    cv::putText(luma, lines[i], {padding, top + (i + 1) * line_height - padding / 4}, kFont, scale,
                cv::Scalar::all(235), thickness, cv::LINE_AA);
  }
  const bool planar = canvas.format == PixelFormat::yuv420;
  for (int plane = 1; plane < (planar ? 3 : 2); ++plane) {
    cv::Mat chroma{(canvas.height + 1) / 2, (canvas.width + 1) / 2, planar ? CV_8UC1 : CV_8UC2,
                   writable(canvas, plane), static_cast<std::size_t>(canvas.strides[plane])};
    chroma(cv::Rect{box.tl() / 2, box.br() / 2} & cv::Rect{{}, chroma.size()}) =
        cv::Scalar::all(128);
  }
}

}  // namespace flowtrack
