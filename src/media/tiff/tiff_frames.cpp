#include "media/tiff/tiff_frames.hpp"

#include "media/ffmpeg.hpp"

namespace flowtrack::media {

TiffStack::TiffStack(const std::filesystem::path& file)
    : file_{file}, layout_{stack_layout(file_.description(), file.string())} {
  // Some writers label the frames of a plain stack as channels, and one file of a set may describe
  // the whole set.
  constexpr int kMostChannels = 4;
  if (file_.pages() <= layout_.pages_per_frame)
    layout_.pages_per_frame = file_.pages() > kMostChannels ? 1 : file_.pages();
}

std::int64_t TiffStack::frames() const { return file_.pages() / layout_.pages_per_frame; }

cv::Mat TiffStack::read(std::int64_t frame) {
  cv::Mat picture = file_.read(frame * layout_.pages_per_frame);
  for (std::int64_t page = 1; page < layout_.pages_per_frame; ++page) {
    const cv::Mat other = file_.read(frame * layout_.pages_per_frame + page);
    if (other.size() != picture.size() || other.type() != picture.type())
      fail("the pages of frame {} differ in size or depth", frame);
    cv::max(picture, other, picture);
  }
  return picture;
}

void FloatScale::include(const cv::Mat& picture) {
  // A value that marks missing data, such as -1e30, must not flatten all the others.
  constexpr double kFarthest = 16;  // times the span of all but the outermost hundredths
  std::vector<float> values;
  std::copy_if(picture.ptr<float>(), picture.ptr<float>() + picture.total() * picture.channels(),
               std::back_inserter(values), [](float value) { return std::abs(value) < 1e20F; });
  if (values.empty()) return;
  const auto ranked = [&](std::size_t rank) {
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
    return double{values[rank]};
  };
  const auto [least, most] = std::ranges::minmax(values);
  const double low = ranked(values.size() / 100);
  const double high = ranked(values.size() - 1 - values.size() / 100);
  const double reach = high > low ? kFarthest * (high - low) : INFINITY;
  low_ = std::min(low_, std::max(double{least}, low - reach));
  high_ = std::max(high_, std::min(double{most}, high + reach));
}

cv::Mat FloatScale::apply(const cv::Mat& picture) const {
  // The pictures that were seen get a quarter of the levels, which leaves room for the others.
  constexpr double kLevels = 0x4000;
  const double gain = high_ > low_ ? kLevels / (high_ - low_) : 1;
  const double zero = (high_ >= low_ ? low_ : 0) - kLevels / gain;
  cv::Mat scaled{picture.size(), CV_16UC(picture.channels())};
  std::transform(
      picture.ptr<float>(), picture.ptr<float>() + picture.total() * picture.channels(),
      scaled.ptr<std::uint16_t>(), [&](float value) {
        const double level = (value - zero) * gain;
        return static_cast<std::uint16_t>(level > 0 ? std::min(level + 0.5, 65535.0) : 0);
      });
  return scaled;
}

FramePtr to_frame(const cv::Mat& picture) {
  constexpr std::array kNarrow{AV_PIX_FMT_GRAY8, AV_PIX_FMT_YA8, AV_PIX_FMT_RGB24, AV_PIX_FMT_RGBA};
  constexpr std::array kDeep{AV_PIX_FMT_GRAY16, AV_PIX_FMT_YA16, AV_PIX_FMT_RGB48,
                             AV_PIX_FMT_RGBA64};
  FramePtr frame =
      make_frame((picture.depth() == CV_8U ? kNarrow : kDeep).at(picture.channels() - 1),
                 picture.cols, picture.rows);
  picture.copyTo(cv::Mat{picture.size(), picture.type(), frame->data[0],
                         static_cast<std::size_t>(frame->linesize[0])});
  return frame;
}

}  // namespace flowtrack::media
