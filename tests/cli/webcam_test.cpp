// V4L2 capture, from the camera in tests/stand_ins.

#include <linux/videodev2.h>

#include <nlohmann/json.hpp>

#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

using testing::HasSubstr;

class Webcam : public testing::Test {
 protected:
  /// Good frames follow `frames`, for longer than any run lasts.
  Outcome track(const std::string& settings, const std::string& frames, const std::string& flags) {
    return here_.sh(fmt::format(
        "touch webcam; ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD='{}' WEBCAM_FRAMES={} {} "
        "flowtrack track webcam --overwrite --backend cpu --preset classic --max-points 5 --report "
        "r.json {}",
        stand_in("webcam.so").string(), frames, settings, flags));
  }

  void film(bool as_jpeg) {
    here_.make_clip("picture", as_jpeg ? "-f mjpeg" : "-f rawvideo -pix_fmt yuyv422", 1,
                    {1280, 720});
  }

  const std::string good_ = std::string(3000, 'g');
  Scratch here_;
};

TEST_F(Webcam, DropsBadBuffersAndGoesOn) {
  for (const bool as_jpeg : {false, true}) {
    film(as_jpeg);
    const Outcome outcome = track(as_jpeg ? "WEBCAM_JPEG=1" : "", "essggggegsgg" + good_,
                                  "--duration 0.6 --tracks t.csv");
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    const std::vector<Row> rows = here_.tracks("t.csv");
    ASSERT_THAT(rows, testing::Not(testing::IsEmpty()));
    EXPECT_EQ(rows.front().frame, 0);
    for (const Row& row : rows) EXPECT_NEAR(row.time, row.frame / 30.0, 0.001);
    EXPECT_GE(nlohmann::json::parse(here_.read("r.json"))["frames"]["dropped"], 5);
  }
}

TEST_F(Webcam, ThatSendsNothingWholeOrIsUnpluggedIsDamaged) {
  film(true);
  EXPECT_THAT(track("WEBCAM_JPEG=1", std::string(3000, 's'), "-q --duration 0.1 --tracks t.csv"),
              FailsWith(3, "damaged"));
  EXPECT_THAT(track("WEBCAM_JPEG=1", std::string(3000, 'e'), "-q --timeout 0.5 --tracks t.csv"),
              FailsWith(1, "stopped sending"));
  EXPECT_THAT(track("WEBCAM_JPEG=1", "gggg", "-q --tracks t.csv"), FailsWith(3, "unplugged"));
}

TEST_F(Webcam, GivesItsDriversColoursToTheVideo) {
  for (const auto& [space, coding, tag] :
       {std::tuple{V4L2_COLORSPACE_SRGB, "bt601", "smpte170m"},
        {V4L2_COLORSPACE_JPEG, "bt601:out_range=pc", "smpte170m"},
        {V4L2_COLORSPACE_REC709, "bt709", "bt709"}}) {
    here_.ok(fmt::format(
        "ffmpeg -v error -y -f lavfi -i color=0x20C040:s=1280x720,format=rgb24 -frames:v 1 -vf "
        "scale=out_color_matrix={} -pix_fmt yuyv422 -f rawvideo picture",
        coding));
    const Outcome outcome = track(fmt::format("WEBCAM_SPACE={}", static_cast<int>(space)), good_,
                                  "--duration 0.1 -o out.mp4");
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_EQ(here_.probe("out.mp4", "stream=color_space"), tag);
    EXPECT_LT(cv::norm(here_.first_pixel("out.mp4") - cv::Vec3i{0x20, 0xC0, 0x40}), 6) << coding;
  }
}

TEST_F(Webcam, ThatIsABareSensorSaysWhatItNeeds) {
  const Outcome outcome = track("WEBCAM_SENSOR=1", good_, "--tracks t.csv");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err,
              testing::AllOf(HasSubstr("a bare sensor's input"), HasSubstr("media-ctl")));
}

}  // namespace
}  // namespace flowtrack::test
