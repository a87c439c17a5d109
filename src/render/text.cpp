#include "render/text.hpp"

#include <iconv.h>

#include <clocale>
#include <opencv2/imgproc.hpp>

#include "core/layout.hpp"

namespace flowtrack {

namespace {

constexpr int kFace = cv::FONT_HERSHEY_SIMPLEX;

double scale_of(const Font& font) { return font.line_height / 36.0; }
int thickness_of(const Font& font) { return std::max(1, cvRound(1.6 * scale_of(font))); }

}  // namespace

std::string transcoded(std::string utf8, const std::string& charset) {
  // The C library takes its likenesses from the thread's locale.
  static const locale_t kLocale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(kLocale);
  iconv_t converter = iconv_open((charset + "//TRANSLIT//IGNORE").c_str(), "UTF-8");
  std::string result(4 * utf8.size(), ' ');
  char* in = utf8.data();
  char* out = result.data();
  std::size_t left = utf8.size();
  std::size_t room = result.size();
  iconv(converter, &in, &left, &out, &room);
  iconv_close(converter);
  uselocale(before);
  return {result.data(), out};
}

Font Font::for_picture(const Frame& picture) {
  return {cvRound(36 * std::max(std::min(picture.height / 1000.0, picture.width / 1400.0), 0.35))};
}

int Font::width_of(const std::string& ascii) const {
  return cv::getTextSize(ascii, kFace, scale_of(*this), thickness_of(*this), nullptr).width;
}

void Font::write(cv::Mat& canvas, const std::string& ascii, cv::Point start,
                 const cv::Scalar& colour) const {
  cv::putText(canvas, ascii, start, kFace, scale_of(*this), colour, thickness_of(*this),
              cv::LINE_AA);
}

void draw_text(const Frame& canvas, std::span<const std::string> lines, Corner corner) {
  const Font font = Font::for_picture(canvas);
  const int line_height = font.line_height;
  const int padding = line_height / 3;
  int text_width = 0;
  for (const std::string& line : lines) text_width = std::max(text_width, font.width_of(line));
  const int height = line_height * static_cast<int>(lines.size()) + padding;
  const int top = corner == Corner::top_left ? 0 : canvas.height - height;
  const cv::Rect box = cv::Rect{0, top, text_width + 2 * padding, height} &
                       cv::Rect{0, 0, canvas.width, canvas.height};

  cv::Mat luma{canvas.height, canvas.width, CV_8U, writable(canvas, 0),
               static_cast<std::size_t>(canvas.strides[0])};
  luma(box).convertTo(luma(box), CV_8U, 0.3, 12);
  for (int i = 0; i < std::ssize(lines); ++i) {
    font.write(luma, lines[i], {padding, top + (i + 1) * line_height - padding / 4},
               cv::Scalar::all(235));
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
