#include "media/tiff/tiff_file.hpp"

#include <tiffio.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <map>
#include <span>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/text.hpp"
#include "media/tiff/stack_layout.hpp"

namespace flowtrack::media {
namespace {

template <class T>
T tag(TIFF* file, std::uint32_t name, T otherwise = 0) {
  T value{};
  return TIFFGetFieldDefaulted(file, name, &value) == 1 ? value : otherwise;
}

cv::Size size_of(TIFF* file) {
  return {static_cast<int>(tag<std::uint32_t>(file, TIFFTAG_IMAGEWIDTH)),
          static_cast<int>(tag<std::uint32_t>(file, TIFFTAG_IMAGELENGTH))};
}

int photometric_of(TIFF* file) {
  return tag<std::uint16_t>(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
}

int format_of(TIFF* file) { return tag<std::uint16_t>(file, TIFFTAG_SAMPLEFORMAT); }
int bits_of(TIFF* file) { return tag<std::uint16_t>(file, TIFFTAG_BITSPERSAMPLE); }

/// OpenCV's, for gray or RGB samples that it can hold; otherwise nothing.
std::optional<int> depth_of(TIFF* file) {
  static const std::map<std::pair<int, int>, int> kDepths{
      {{SAMPLEFORMAT_UINT, 8}, CV_8U},     {{SAMPLEFORMAT_INT, 8}, CV_8S},
      {{SAMPLEFORMAT_UINT, 10}, CV_16U},   {{SAMPLEFORMAT_UINT, 12}, CV_16U},
      {{SAMPLEFORMAT_UINT, 14}, CV_16U},   {{SAMPLEFORMAT_UINT, 16}, CV_16U},
      {{SAMPLEFORMAT_INT, 16}, CV_16S},    {{SAMPLEFORMAT_UINT, 32}, CV_32S},
      {{SAMPLEFORMAT_INT, 32}, CV_32S},    {{SAMPLEFORMAT_IEEEFP, 16}, CV_16F},
      {{SAMPLEFORMAT_IEEEFP, 32}, CV_32F}, {{SAMPLEFORMAT_IEEEFP, 64}, CV_64F}};
  const auto depth = kDepths.find({format_of(file), bits_of(file)});
  return depth != kDepths.end() && photometric_of(file) <= PHOTOMETRIC_RGB
             ? std::optional{depth->second}
             : std::nullopt;
}

bool has_alpha(TIFF* file) {
  // OpenCV does not declare it.
  if (photometric_of(file) == PHOTOMETRIC_RGB &&
      tag<std::uint16_t>(file, TIFFTAG_SAMPLESPERPIXEL) == 4)
    return true;
  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  return TIFFGetField(file, TIFFTAG_EXTRASAMPLES, &count, &kinds) == 1 && count > 0 &&
         kinds[0] != EXTRASAMPLE_UNSPECIFIED;
}

/// MetaMorph's STK has an entry for each page in a tag of its own. Otherwise 0.
std::int64_t metamorph_pages(TIFF* file) {
  constexpr std::uint32_t kUic2 = 33629;
  std::uint32_t count = 0;
  const void* entries = nullptr;
  return TIFFFindField(file, kUic2, TIFF_ANY) != nullptr &&
                 TIFFGetField(file, kUic2, &count, &entries) == 1
             ? count
             : 0;
}

/// Rows of samples that are packed with their highest bit first, as 16 bits each.
void unpack(std::span<const std::uint8_t> bytes, int bits, cv::Mat& block) {
  const int samples = block.cols * block.channels();
  for (int y = 0; y < block.rows; ++y) {
    const std::uint8_t* next = &bytes[std::size_t{1} * y * ((samples * bits + 7) / 8)];
    std::uint32_t held = 0;
    for (int i = 0, count = 0; i < samples; ++i, count -= bits) {
      for (; count < bits; count += 8) held = held << 8 | *next++;
      block.ptr<std::uint16_t>(y)[i] = (held >> (count - bits)) << (16 - bits);
    }
  }
}

/// Keeps the colours and alpha, in one of the three depths, with black lowest.
cv::Mat as_picture(cv::Mat samples, TIFF* file) {
  const int colours = photometric_of(file) == PHOTOMETRIC_RGB && samples.channels() >= 3 ? 3 : 1;
  const int depth = samples.depth();
  std::vector<cv::Mat> planes;
  cv::split(samples, planes);
  planes.resize(std::min(colours + (has_alpha(file) ? 1 : 0), samples.channels()));
  for (cv::Mat& plane : planes) {
    if (depth != CV_8U && depth != CV_16U) plane.convertTo(plane, CV_32F);
    if (depth == CV_32S && format_of(file) == SAMPLEFORMAT_UINT)
      cv::add(plane, 0x1p32, plane, plane < 0);
  }
  if (photometric_of(file) == PHOTOMETRIC_MINISWHITE)
    planes[0] = planes[0].depth() == CV_32F ? -planes[0] : ~planes[0];
  cv::merge(planes, samples);
  return samples;
}

cv::Mat upright(cv::Mat picture, int orientation) {
  if (orientation >= ORIENTATION_LEFTTOP) picture = picture.t();
  const int corner = (orientation - 1) % 4;  // of the first pixel, clockwise from the top left
  if (corner > 0) cv::flip(picture, picture, std::array{1, -1, 0}[corner - 1]);
  return picture;
}

int keep_message(TIFF* /*file*/, void* kept, const char* /*module*/, const char* format,
                 va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  if (kept != nullptr) *static_cast<std::string*>(kept) = text.data();
  return 1;
}

}  // namespace

bool is_tiff(const std::filesystem::path& file) {
  using namespace std::string_view_literals;
  constexpr std::array kStarts{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv};
  std::string start(4, ' ');
  std::ifstream{file, std::ios::binary}.read(start.data(), std::ssize(start));
  return std::ranges::count(kStarts, start) > 0 && lower_case(file.extension().string()) != ".dng";
}

void TiffFile::Close::operator()(tiff* file) const { TIFFClose(file); }

TiffFile::TiffFile(const std::filesystem::path& file) : name_{file.string()} {
  constexpr tmsize_t kLargestAllocation = tmsize_t{1} << 31;
  TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options, keep_message, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options, keep_message, nullptr);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options, kLargestAllocation);
  tiff_.reset(TIFFOpenExt(name_.c_str(), "rm", options));  // unmapped, so that memory stays flat
  TIFFOpenOptionsFree(options);
  require(tiff_ != nullptr);
  description_ = tag<const char*>(tiff_.get(), TIFFTAG_IMAGEDESCRIPTION, "");
  list_pages();
}

void TiffFile::list_pages() {
  TIFF* file = tiff_.get();
  const bool is_plain = tag<std::uint16_t>(file, TIFFTAG_COMPRESSION) == COMPRESSION_NONE;
  const std::int64_t stated =
      std::max({imagej_pages(description_), tifffile_pages(description_), metamorph_pages(file)});
  if (tag<std::uint32_t>(file, TIFFTAG_IMAGEDEPTH) > 1)
    fail("{} holds a volume in one page; save it with a page for each frame", name_);
  while (true) {
    const auto kind = tag<std::uint32_t>(file, TIFFTAG_SUBFILETYPE);
    if ((kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0)
      directories_.push_back(TIFFCurrentDirOffset(file));
    if (TIFFLastDirectory(file) != 0) break;
    if (TIFFReadDirectory(file) == 0) {
      damage_ = fmt::format("{} lacks the pages after page {}", name_, directories_.size());
      break;
    }
  }
  if (directories_.empty()) fail("{} holds only thumbnails", name_);
  pages_ = std::ssize(directories_);
  if (stated <= pages_) return;
  // Some writers, as ImageJ past 4 GB, describe only the first page. The others follow its pixels.
  if (pages_ == 1 && is_plain) {
    require(TIFFSetSubDirectory(file, directories_[0]) == 1);
    const std::uint64_t bytes = std::filesystem::file_size(name_);
    const std::uint64_t page_bytes = TIFFScanlineSize64(file) * size_of(file).height;
    const auto held = (bytes - std::min(TIFFGetStrileOffset(file, 0), bytes)) /
                      std::max<std::uint64_t>(page_bytes, 1);
    pages_ = std::clamp<std::int64_t>(static_cast<std::int64_t>(held), 1, stated);
  }
  if (pages_ < stated) damage_ = fmt::format("{} has {} of its {} pages", name_, pages_, stated);
}

cv::Mat TiffFile::read(std::int64_t page) {
  TIFF* file = tiff_.get();
  const bool is_listed = page < std::ssize(directories_);
  error_.clear();
  require(TIFFSetSubDirectory(file, directories_[is_listed ? page : 0]) == 1);
  check_frame_size(size_of(file).width, size_of(file).height, name_);
  const int orientation = tag<std::uint16_t>(file, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
  // The table of an ImageJ stack only colours measurements for the eye.
  const bool is_coloured_gray = photometric_of(file) == PHOTOMETRIC_PALETTE && bits_of(file) == 8 &&
                                imagej_pages(description_) > 1;
  const std::optional<int> depth = is_coloured_gray ? CV_8U : depth_of(file);
  if (!depth) {
    require(is_listed);
    return upright(read_as_rgba(), orientation);
  }
  return upright(as_picture(is_listed ? read_samples(*depth) : read_following(page, *depth), file),
                 orientation);
}

/// A strip is a tile as wide as the picture. Each holds one plane, or all of them interleaved.
cv::Mat TiffFile::read_samples(int depth) {
  constexpr int kMostSamples = 16;
  TIFF* file = tiff_.get();
  const cv::Size size = size_of(file);
  const int samples = tag<std::uint16_t>(file, TIFFTAG_SAMPLESPERPIXEL);
  if (samples > kMostSamples) fail("cannot read {}: it has {} samples a pixel", name_, samples);
  const bool tiled = TIFFIsTiled(file) != 0;
  const bool planar = tag<std::uint16_t>(file, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const cv::Size tile =
      tiled
          ? cv::Size(tag<std::uint32_t>(file, TIFFTAG_TILEWIDTH),
                     tag<std::uint32_t>(file, TIFFTAG_TILELENGTH))
          : cv::Size(size.width, std::min<std::uint32_t>(
                                     tag<std::uint32_t>(file, TIFFTAG_ROWSPERSTRIP), size.height));
  check_frame_size(tile.width, tile.height, name_);

  std::vector<cv::Mat> planes(planar ? samples : 1);
  cv::Mat block{tile, CV_MAKETYPE(depth, planar ? 1 : samples)};
  std::vector<std::uint8_t> packed(bits_of(file) % 8 != 0 ? block.total() * block.elemSize() : 0);
  const auto decode = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  std::uint32_t number = 0;
  for (cv::Mat& plane : planes) {
    plane.create(size, block.type());
    for (int y = 0; y < size.height; y += tile.height) {
      for (int x = 0; x < size.width; x += tile.width) {
        require(decode(file, number++, packed.empty() ? block.data : packed.data(),
                       static_cast<tmsize_t>(block.total() * block.elemSize())) > 0);
        if (!packed.empty()) unpack(packed, bits_of(file), block);
        const cv::Rect place = cv::Rect{{x, y}, tile} & cv::Rect{{}, size};
        block({{}, place.size()}).copyTo(plane(place));
      }
    }
  }
  cv::Mat merged;
  cv::merge(planes, merged);
  return merged;
}

/// Palettes, YCbCr, CMYK and samples of less than a byte.
cv::Mat TiffFile::read_as_rgba() {
  TIFF* file = tiff_.get();
  cv::Mat picture{size_of(file), CV_8UC4};
  require(TIFFReadRGBAImageOriented(file, picture.cols, picture.rows, picture.ptr<std::uint32_t>(),
                                    tag<std::uint16_t>(file, TIFFTAG_ORIENTATION), 1) == 1);
  return picture;
}

cv::Mat TiffFile::read_following(std::int64_t page, int depth) {
  TIFF* file = tiff_.get();
  cv::Mat picture{size_of(file),
                  CV_MAKETYPE(depth, tag<std::uint16_t>(file, TIFFTAG_SAMPLESPERPIXEL))};
  const auto bytes = static_cast<off_t>(picture.total() * picture.elemSize());
  require(pread(TIFFFileno(file), picture.data, bytes,
                static_cast<off_t>(TIFFGetStrileOffset(file, 0)) + page * bytes) == bytes);
  const auto width = static_cast<off_t>(picture.elemSize1());
  for (off_t at = 0; TIFFIsByteSwapped(file) != 0 && at < bytes; at += width)
    std::reverse(picture.data + at, picture.data + at + width);
  return picture;
}

void TiffFile::require(bool success) const {
  if (!success) fail("cannot read {}: {}", name_, error_.empty() ? "a page is unreadable" : error_);
}

}  // namespace flowtrack::media
