#include "media/output/video_writer.hpp"
#include "pipeline/parts.hpp"

namespace flowtrack {
namespace {

class VideoSink final : public Sink {
 public:
  VideoSink(const Run& run, OutputFile& file, const Frame& shape, Picture Job::*drawing)
      : input_{run.input},
        drawing_{drawing},
        writer_{file,
                input_.description(),
                shape,
                {run.options.encode, run.options.compute.threads, run.options.compute.device,
                 run.report.backend == Backend::cuda, run.report.live}} {
    run.report.encoder = writer_.encoder_name();
  }

  [[nodiscard]] const char* name() const override { return "encode"; }

  void write(Job& job) override {
    writer_.write((job.*drawing_).frame(), job.input.ticks, job.input.length);
    writer_.write_audio(job.input.audio);
  }

  void finish() override {
    writer_.write_audio(input_.finish_audio());  // the reader has ended by now
    writer_.finish();
    if (writer_.met_damaged_sound()) input_.note_damage("some of its sound cannot be decoded");
  }

 private:
  media::Input& input_;
  Picture Job::*drawing_;
  media::VideoWriter writer_;
};

}  // namespace

std::unique_ptr<Sink> make_video_sink(const Run& run, OutputFile& file, const Frame& shape,
                                      Picture Job::*drawing) {
  return std::make_unique<VideoSink>(run, file, shape, drawing);
}

}  // namespace flowtrack
