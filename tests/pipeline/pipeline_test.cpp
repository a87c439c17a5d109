#include "pipeline/pipeline.hpp"

#include <dlfcn.h>

#include <set>

#include "device/cpu_device.hpp"
#include "support/shell.hpp"

namespace {

thread_local int threads_allowed = INT_MAX;

}  // namespace

/// Stands before the C library's, to refuse a thread as a machine at its limit does.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                              void* (*body)(void*), void* argument) noexcept {
  static const auto kReal =
      reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return threads_allowed-- > 0 ? kReal(thread, attributes, body, argument) : EAGAIN;
}

namespace flowtrack::test {
namespace {

/// Passes jobs through, and lets a test watch or break them.
class Probe final : public Stage, public Sink {
 public:
  explicit Probe(std::function<void(const Job&)> watch) : watch_{std::move(watch)} {}

  void collect(Job& job) override { watch_(job); }
  void write(Job& job) override { watch_(job); }

 private:
  std::function<void(const Job&)> watch_;
};

class PipelineTest : public testing::Test {
 protected:
  static constexpr int kFrames = 200;

  PipelineTest() {
    here_.make_clip(
        "in.y4m",
        fmt::format("-pix_fmt yuv420p -r 500 -vf settb=1/500,setpts=N -frames:v {}", kFrames),
        kFrames, {32, 32});
  }

  FrameCounts run(const media::InputOptions& options = {}) {
    Stop stop{&stop_};
    media::Input input{media::locate(here_ / "in.y4m"), options, stop};
    const auto device = make_cpu_device(1);
    Pipeline pipeline{
        std::bind_front(&media::Input::read, &input), stop, input.is_live(), {}, *device};
    pipeline.stages.push_back(std::make_unique<Probe>(on_collect_));
    pipeline.sinks.push_back(std::make_unique<Probe>(on_write_));
    Report report;
    flow_through(std::move(pipeline), {}, report);
    return report.frames;
  }

  Scratch here_;
  Stop stop_;
  std::function<void(const Job&)> on_collect_ = [](const Job&) {};
  std::function<void(const Job&)> on_write_ = [](const Job&) {};
};

TEST_F(PipelineTest, AFileArrivesWholeAndInOrderInAFewReusedJobs) {
  std::int64_t next = 0;
  std::set<const void*> jobs;
  on_write_ = [&](const Job& job) {
    EXPECT_EQ(job.input.index, next++);
    jobs.insert(&job);
  };
  EXPECT_EQ(run().dropped, 0);
  EXPECT_EQ(next, kFrames);
  EXPECT_LE(jobs.size(), 8);
}

TEST_F(PipelineTest, AFailureInAnyThreadEndsThemAll) {
  const auto fail_later = [](const Job& job) {
    if (job.input.index == 20) throw Error{"broken"};
  };
  on_write_ = fail_later;
  EXPECT_THROW(run(), Error);
  on_collect_ = fail_later;
  on_write_ = [](const Job&) {};
  EXPECT_THROW(run(), Error);
}

TEST_F(PipelineTest, AThreadThatCannotStartEndsThoseThatDid) {
  for (const int allowed : {0, 1, 2}) {
    threads_allowed = allowed;
    EXPECT_THROW(run({.threads = 1}), std::system_error) << allowed;
  }
  threads_allowed = INT_MAX;
}

TEST_F(PipelineTest, StoppingDeliversWhatWasRead) {
  std::int64_t written = 0;
  on_write_ = [&](const Job&) {
    if (++written == 10) stop_.request();
  };
  const FrameCounts frames = run();
  EXPECT_EQ(frames.processed, written);
  EXPECT_LT(written, 40);
}

TEST_F(PipelineTest, ALiveSourceDropsItsBacklogAndKeepsTheNewestFrame) {
  std::vector<std::int64_t> written;
  on_write_ = [&](const Job& job) {
    if (written.empty())
      std::this_thread::sleep_for(std::chrono::seconds{2});  // the source plays out meanwhile
    written.push_back(job.input.index);
  };
  const FrameCounts frames = run({{.realtime = true}});
  EXPECT_LE(written.size(), 4);
  EXPECT_EQ(written.back(), kFrames - 1);
  EXPECT_EQ(frames.processed + frames.dropped, kFrames);
}

}  // namespace
}  // namespace flowtrack::test
