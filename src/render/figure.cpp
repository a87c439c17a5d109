#include "render/figure.hpp"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "render/text.hpp"

namespace flowtrack {
namespace {

std::string escaped(const std::string& text) {
  std::string safe;
  for (const char c : transcoded(text, "UTF-8")) {
    if (c == '<' || c == '>' || c == '&') {
      safe += fmt::format("&#{};", int{c});
    } else {
      safe += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return safe;
}

void write(cv::Mat3b& page, const Figure::Text& text, double zoom) {
  const Font font{cvRound(1.1 * zoom * text.size)};
  const std::size_t squared = text.text.rfind("²");
  const std::string ascii =
      as_ascii(squared == std::string::npos
                   ? text.text
                   : text.text.substr(0, squared) + "^" + text.text.substr(squared));
  const int line = font.line_height;
  cv::Mat ink{3 * line / 2, font.width_of(ascii) + 2, CV_8UC3, cv::Scalar::all(255)};
  font.write(ink, ascii, {1, line}, cv::Scalar::all(0));
  const int along = ink.cols * static_cast<int>(text.anchor) / 2;
  const cv::Point offset =
      text.reads_upwards ? cv::Point{line, ink.cols - along} : cv::Point{along, line};
  if (text.reads_upwards) cv::rotate(ink, ink, cv::ROTATE_90_COUNTERCLOCKWISE);
  const cv::Rect whole{cv::Point{zoom * text.place} - offset, ink.size()};
  const cv::Rect shown = whole & cv::Rect{{}, page.size()};
  if (cv::Mat target = page(shown); !shown.empty())
    cv::min(target, ink(shown - whole.tl()), target);
}

}  // namespace

std::string to_svg(const Figure& figure) {
  std::string svg;
  const auto out = std::back_inserter(svg);
  fmt::format_to(
      out,
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}")",
      figure.size.width, figure.size.height);
  svg +=
      R"( font-family="Helvetica, Arial, sans-serif" stroke-linejoin="round" stroke-linecap="round">
<rect width="100%" height="100%" fill="white"/>
)";
  for (const Figure::Line& line : figure.lines) {
    fmt::format_to(out, R"(<polyline fill="none" stroke="#{:06x}" stroke-width="{}" points=")",
                   line.colour, line.width);
    for (const cv::Point2d point : line.points)
      fmt::format_to(out, "{:.2f},{:.2f} ", point.x, point.y);
    svg += "\"/>\n";
  }
  for (const Figure::Text& text : figure.texts) {
    constexpr std::array kAnchors{"start", "middle", "end"};
    fmt::format_to(
        out,
        R"svg(<text transform="translate({:.1f} {:.1f}){}" text-anchor="{}" font-size="{}">{}</text>)svg",
        text.place.x, text.place.y, text.reads_upwards ? " rotate(-90)" : "",
        kAnchors.at(static_cast<std::size_t>(text.anchor)), text.size, escaped(text.text));
    svg += '\n';
  }
  return svg + "</svg>\n";
}

Picture to_picture(const Figure& figure) {
  constexpr int kZoom = 2;
  constexpr int kFractionBits = 4;
  Picture picture;
  const Frame& frame = picture.reshape(
      {PixelFormat::rgb, kZoom * figure.size.width, kZoom * figure.size.height}, heap());
  cv::Mat3b page = cv::Mat{frame.height, frame.width, CV_8UC3, writable(frame, 0)};
  page.setTo(255);
  for (const Figure::Line& line : figure.lines) {
    std::vector<cv::Point> points;
    points.reserve(line.points.size());
    for (const cv::Point2d point : line.points)
      points.emplace_back(point * (kZoom << kFractionBits));
    const cv::Scalar colour(line.colour >> 16, line.colour >> 8 & 255, line.colour & 255);
    cv::polylines(page, points, false, colour, std::max(cvRound(kZoom * line.width) - 1, 1),
                  cv::LINE_AA, kFractionBits);
  }
  for (const Figure::Text& text : figure.texts) write(page, text, kZoom);
  return picture;
}

}  // namespace flowtrack
