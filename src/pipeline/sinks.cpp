#include "pipeline/sinks.hpp"

#include <utility>

#include "core/fail.hpp"
#include "formats/file_names.hpp"
#include "formats/flow_files.hpp"
#include "formats/table_writer.hpp"
#include "media/still.hpp"

namespace flowtrack {
namespace {

class HookSink final : public Sink {
 public:
  HookSink(const RunHooks& hooks, const media::Input& input, Picture Job::*drawing)
      : hooks_{hooks}, input_{input}, drawing_{drawing} {}

  void write(const Job& job) override {
    hooks_.on_frame({job.input.index, job.tracked, job.flow, (job.*drawing_).frame(), job.latency,
                     [&] { return input_.origin_of(job.input); }});
  }

 private:
  const RunHooks& hooks_;
  const media::Input& input_;
  Picture Job::*drawing_;
};

class TableSink final : public Sink {
 public:
  TableSink(OutputSet& files, const Outputs& names, bool live) {
    const auto prompt = [&](const OutputFile& file) { return live || !file.is_regular(); };
    for (const std::filesystem::path& name : names.tracks) {
      if (OutputFile* file = files.file(name)) {
        writers_.push_back(has_extension(name, ".npz") ? make_tracks_npz(*file)
                                                       : make_tracks_csv(*file, prompt(*file)));
      }
    }
    if (OutputFile* file = files.file(names.events))
      writers_.push_back(make_events_csv(*file, prompt(*file)));
  }

  void write(const Job& job) override {
    for (const auto& writer : writers_) writer->write(job.tracked);
  }

  void finish() override {
    for (const auto& writer : writers_) writer->finish();
  }

 private:
  std::vector<std::unique_ptr<TableWriter>> writers_;
};

class FlowSink final : public Sink {
 public:
  FlowSink(OutputSet& files, const Outputs& names, std::string input)
      : picture_{has_extension(names.flow_video, ".png") ? files.file(names.flow_video) : nullptr},
        flo_{files.flo ? &*files.flo : nullptr},
        kitti_{files.kitti ? &*files.kitti : nullptr},
        input_{std::move(input)} {}

  void write(const Job& job) override {
    // A file is named for the earlier of its two frames.
    const std::int64_t number = std::exchange(earlier_, job.input.index);
    const FlowField& flow = job.flow;
    if (flow.empty()) return;
    if (flo_ != nullptr) flo_->write(number, {{flo_header(flow), flo_body(flow)}});
    if (kitti_ != nullptr)
      kitti_->write(number, {{media::encode_png(kitti_samples(flow), flow.width, flow.height)}});
    if (picture_ != nullptr && number > 0) {
      fail<UsageError>(
          "{} can show one pair of frames, but {} has more; name a video such as flow.mp4",
          picture_->name(), input_);
    }
    if (picture_ != nullptr) picture_->write(media::encode_png(job.flow_view.frame()));
  }

 private:
  OutputFile* picture_;
  OutputFolder* flo_;
  OutputFolder* kitti_;
  std::string input_;
  std::int64_t earlier_ = 0;
};

class VideoSink final : public Sink {
 public:
  VideoSink(std::unique_ptr<media::VideoWriter> writer, media::Input& input, Picture Job::*drawing)
      : writer_{std::move(writer)}, input_{input}, drawing_{drawing} {}

  [[nodiscard]] const char* name() const override { return "encode"; }

  void write(const Job& job) override {
    writer_->write((job.*drawing_).frame(), job.input.ticks, job.input.length);
    writer_->write_audio(job.input.audio);
  }

  void finish() override {
    writer_->write_audio(input_.finish_audio());  // the reader has ended by now
    writer_->finish();
    if (writer_->met_damaged_sound()) input_.note_damage("some of its sound cannot be decoded");
  }

 private:
  std::unique_ptr<media::VideoWriter> writer_;
  media::Input& input_;
  Picture Job::*drawing_;
};

}  // namespace

std::unique_ptr<Sink> make_hook_sink(const RunHooks& hooks, const media::Input& input,
                                     Picture Job::*drawing) {
  return std::make_unique<HookSink>(hooks, input, drawing);
}

std::unique_ptr<Sink> make_table_sink(OutputSet& files, const Outputs& names, bool live) {
  return std::make_unique<TableSink>(files, names, live);
}

std::unique_ptr<Sink> make_flow_sink(OutputSet& files, const Outputs& names, std::string input) {
  return std::make_unique<FlowSink>(files, names, std::move(input));
}

std::unique_ptr<Sink> make_video_sink(std::unique_ptr<media::VideoWriter> writer,
                                      media::Input& input, Picture Job::*drawing) {
  return std::make_unique<VideoSink>(std::move(writer), input, drawing);
}

}  // namespace flowtrack
