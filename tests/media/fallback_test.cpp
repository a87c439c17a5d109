#include "media/sources/fallback.hpp"

#include <set>

#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

/// Stands in for NVDEC, which reads ahead and gives up at some frame.
class GivingUp final : public media::Source {
 public:
  GivingUp(std::unique_ptr<Source> source, int frames) : source_{std::move(source)}, left_{frames} {
    info = source_->info;
    info.decoder = "NVDEC";
  }

  media::Decoded next() override {
    if (left_-- > 0) return source_->next();
    for (int ahead = 0; ahead < 5; ++ahead) source_->next();
    fail("it gave up");
  }

 private:
  std::unique_ptr<Source> source_;
  int left_;
};

struct Reading {
  std::vector<std::pair<std::int64_t, double>> frames;  ///< each one's stamp and sum of luma
  std::set<std::int64_t> sound;                         ///< the packets' stamps
  std::string decoder;
  int damage = 0;
};

Reading read_all(const std::filesystem::path& file, std::optional<int> gives_up_after) {
  const media::Location location = media::locate(file);
  const media::InputOptions options{.threads = 1, .wants_audio = true};
  const Stop never;
  media::SourceContext context{options, never};
  auto source = media::open_software(location, context);
  if (gives_up_after) {
    source = media::with_software_fallback(
        std::make_unique<GivingUp>(std::move(source), *gives_up_after), location, context);
  }
  Reading reading;
  for (bool more = true; more;) {
    const media::FramePtr frame = source->next().frame;
    for (const auto& packet : std::exchange(context.audio, {})) reading.sound.insert(packet->dts);
    more = frame != nullptr;
    if (!more) continue;
    const cv::Mat luma(frame->height, frame->width, CV_8U, frame->data[0], frame->linesize[0]);
    reading.frames.emplace_back(frame->pts, cv::sum(luma)[0]);
  }
  reading.decoder = source->info.decoder;
  reading.damage = context.damage.count();
  return reading;
}

TEST(Fallback, GivesSoftwaresFramesAndSoundWhereverNvdecGivesUp) {
  const Scratch here;
  for (const std::string name : {"in.mp4", "in.mkv", "in.ts"}) {
    here.make_clip(name,
                   fmt::format("-f lavfi -i sine=d=5 -c:a aac {} -x264-params keyint=25:open-gop=1",
                               Scratch::kH264),
                   150);
    const Reading software = read_all(here / name, {});
    ASSERT_EQ(software.frames.size(), 150);
    for (const int frames : {0, 1, 24, 25, 101, 149, 150}) {
      SCOPED_TRACE(fmt::format("{} after {}", name, frames));
      const Reading mixed = read_all(here / name, frames);
      EXPECT_EQ(mixed.frames, software.frames);
      EXPECT_EQ(mixed.sound, software.sound);
      EXPECT_EQ(mixed.damage, 0);
      EXPECT_EQ(mixed.decoder, fmt::format("{}software, because it gave up",
                                           frames > 0 ? "NVDEC, and then " : ""));
    }
  }
}

TEST(Fallback, FindsTheDamageThatNvdecGaveUpAt) {
  const Scratch here;
  here.make_clip("in.mp4",
                 fmt::format("{} -g 25 -bf 0 -bsf:v 'noise=amount=8*eq(n\\,110)'", Scratch::kH264),
                 150);
  const Reading software = read_all(here / "in.mp4", {});
  const Reading mixed = read_all(here / "in.mp4", 100);
  EXPECT_GT(mixed.damage, 0);
  EXPECT_EQ(mixed.frames, software.frames);
}

}  // namespace
}  // namespace flowtrack::test
