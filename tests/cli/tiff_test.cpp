// Stacks of a scene that moves (2, 1) a frame.

#include <tiffio.h>

#include <opencv2/imgproc.hpp>

#include "support/scenes.hpp"
#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

constexpr int kFrames = 6;

struct Storage {
  int type = CV_8U;
  double gain = 1;
  double offset = 0;
  const char* mode = "w";
  int compression = COMPRESSION_NONE;
  bool tiled = false;
  std::string description;
};

cv::Mat page_of(int frame, const Storage& storage) {
  cv::Mat page;
  cv::warpAffine(texture({256, 256}, 1), page, shifted(2 * frame, frame), {150, 100},
                 cv::INTER_NEAREST, cv::BORDER_WRAP);
  page.convertTo(page, storage.type, storage.gain, storage.offset);
  cv::merge(std::vector<cv::Mat>(CV_MAT_CN(storage.type), page), page);
  return page;
}

void write_page(TIFF* file, const cv::Mat& page, const Storage& storage) {
  const int depth = page.depth();
  TIFFSetField(file, TIFFTAG_IMAGEWIDTH, page.cols);
  TIFFSetField(file, TIFFTAG_IMAGELENGTH, page.rows);
  TIFFSetField(file, TIFFTAG_SAMPLESPERPIXEL, page.channels());
  TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * page.elemSize1()));
  TIFFSetField(file, TIFFTAG_SAMPLEFORMAT,
               depth >= CV_32F   ? SAMPLEFORMAT_IEEEFP
               : depth == CV_16S ? SAMPLEFORMAT_INT
                                 : SAMPLEFORMAT_UINT);
  TIFFSetField(file, TIFFTAG_PHOTOMETRIC,
               page.channels() >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  TIFFSetField(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(file, TIFFTAG_COMPRESSION, storage.compression);
  TIFFSetField(file, TIFFTAG_IMAGEDESCRIPTION, storage.description.c_str());
  if (storage.tiled) {
    constexpr int kSide = 64;
    TIFFSetField(file, TIFFTAG_TILEWIDTH, kSide);
    TIFFSetField(file, TIFFTAG_TILELENGTH, kSide);
    cv::Mat padded;
    cv::copyMakeBorder(page, padded, 0, kSide, 0, kSide, cv::BORDER_CONSTANT);
    for (int y = 0; y < page.rows; y += kSide) {
      for (int x = 0; x < page.cols; x += kSide)
        TIFFWriteTile(file, padded({x, y, kSide, kSide}).clone().data, x, y, 0, 0);
    }
  } else {
    TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, 7);
    for (int y = 0; y < page.rows; ++y) TIFFWriteScanline(file, page.row(y).clone().data, y, 0);
  }
}

class Stacks : public testing::Test {
 protected:
  void write(const std::string& name, const Storage& storage, const std::vector<cv::Mat>& pages) {
    TIFF* file = TIFFOpen((here_ / name).c_str(), storage.mode);
    for (const cv::Mat& page : pages) {
      write_page(file, page, storage);
      TIFFWriteDirectory(file);
    }
    TIFFClose(file);
  }

  void write(const std::string& name, const Storage& storage, int first = 0, int count = kFrames) {
    std::vector<cv::Mat> pages;
    for (int frame = first; frame < first + count; ++frame)
      pages.push_back(page_of(frame, storage));
    write(name, storage, pages);
  }

  std::vector<Row> track(const std::string& input, int code = 0, int frames = kFrames) {
    const Outcome outcome = here_.sh("flowtrack track --overwrite --tracks t.csv " + input);
    EXPECT_EQ(outcome.code, code) << outcome.err;
    std::vector<Row> rows = here_.tracks("t.csv");
    EXPECT_EQ(times_of(rows).size(), frames);
    EXPECT_THAT(rows, Moves(2, 1));
    return rows;
  }

  Scratch here_;
};

TEST_F(Stacks, GiveEveryPageHoweverItIsStored) {
  for (int i = 0; const Storage& storage :
                  std::vector<Storage>{{CV_8U},
                                       {CV_8UC3, 1, 0, "w", COMPRESSION_PACKBITS},
                                       {CV_16U, 4, 900, "wb", COMPRESSION_LZW},
                                       {CV_16UC3, 200, 0, "w8", COMPRESSION_ADOBE_DEFLATE, true},
                                       {CV_16S, 3, -400},
                                       {CV_32S, 1000, 70000},
                                       {CV_32F, 1e-6, 0, "w8b"},
                                       {CV_64F, 50, -9000, "w", COMPRESSION_LZW, true}}) {
    SCOPED_TRACE(i++);
    write("in.tif", storage);
    track("in.tif");
  }
}

TEST_F(Stacks, InAFolderAreOneSeriesWithOneScale) {
  here_.ok("mkdir in");
  write("in/part1.tif", {CV_32F}, 0, 4);
  cv::Mat marred = page_of(4, {CV_32F});
  marred.at<float>(3, 3) = NAN;
  marred.at<float>(9, 9) = -1e12F;
  write("in/part2.tif", {CV_32F}, {marred});
  write("in/part3.tif", {CV_32F}, 5, 1);
  track("in --preset classic");
  track("in --start 0.1", 0, 3);
}

TEST_F(Stacks, OfImageJKeepTheirIntervalAndMergeTheirChannels) {
  const Storage storage{
      .description = "ImageJ=1.54f\nimages=12\nchannels=2\nframes=6\nfinterval=250\ntunit=ms\n"};
  std::vector<cv::Mat> pages;
  for (int frame = 0; frame < kFrames; ++frame) {
    pages.push_back(page_of(frame, {.gain = 0}));
    pages.push_back(page_of(frame, storage));
  }
  write("in.tif", storage, pages);
  EXPECT_EQ(track("in.tif").back().time, 1.25);
  EXPECT_EQ(track("in.tif --fps 10").back().time, 0.5);
}

void list_pages_as_metamorph_does(TIFF* file) {
  constexpr int kUic2 = 33629;
  static std::string name = "UIC2";
  const TIFFFieldInfo field{kUic2, TIFF_VARIABLE2, TIFF_VARIABLE2, TIFF_RATIONAL, FIELD_CUSTOM, 1,
                            1,     name.data()};
  TIFFMergeFieldInfo(file, &field, 1);
  TIFFSetField(file, kUic2, kFrames, std::vector<float>(kFrames, 1).data());
}

TEST_F(Stacks, MayDescribeOnlyTheirFirstPage) {
  for (const std::string description :
       {"ImageJ=1.54f\nimages=6\n", R"({"shape": [2, 3, 100, 150], "truncated": true})", ""}) {
    SCOPED_TRACE(description);
    const Storage storage{CV_16U, 100, 0, "wb", COMPRESSION_NONE, false, description};
    TIFF* file = TIFFOpen((here_ / "in.tif").c_str(), storage.mode);
    if (description.empty()) list_pages_as_metamorph_does(file);
    write_page(file, page_of(0, storage), storage);
    TIFFFlushData(file);
    std::string following;
    for (int frame = 1; frame < kFrames; ++frame) {
      for (const std::uint16_t sample : cv::Mat_<std::uint16_t>{page_of(frame, storage)})
        following += {static_cast<char>(sample >> 8), static_cast<char>(sample)};
    }
    ASSERT_EQ(::write(TIFFFileno(file), following.data(), following.size()), std::ssize(following));
    TIFFClose(file);
    track("in.tif");
  }
}

TEST_F(Stacks, AsMasksHaveAlphaThatTheyDoNotDeclare) {
  write("in.tif", {});
  cv::Mat mask{100, 150, CV_8UC4, cv::Scalar::all(255)};
  mask.colRange(0, 70) = cv::Scalar{255, 255, 255, 0};
  write("mask.tif", {}, {mask});
  EXPECT_THAT(track("in.tif --mask mask.tif"),
              testing::Each(testing::Field(&Row::x, testing::Ge(69.5))));
}

TEST_F(Stacks, ThatAreCutOffAreDamagedAndThroughAPipeRefused) {
  write("in.tif", {});
  EXPECT_THAT(here_.sh("cat in.tif | flowtrack track -"), FailsWith(1, "only from a file"));
  here_.ok(
      "flowtrack batch . --out-dir out; test -s out/in.tif.tracks.csv; truncate -s -20000 in.tif");
  track("in.tif", 3, 4);
}

}  // namespace
}  // namespace flowtrack::test
