#pragma once

#include <list>
#include <vector>

#include "core/output_folder.hpp"
#include "media/output/video_writer.hpp"
#include "pipeline/report.hpp"

namespace flowtrack {

/// What tracking and dense flow have in common.
struct RunOptions {
  media::Location input;
  media::InputOptions reading;
  Compute compute;
  std::filesystem::path video;  ///< empty for none, as is every output
  std::filesystem::path report;
  media::EncoderOptions encoding;
  bool overwrite = false;
  bool keeps_stopped = true;            ///< a run that is stopped early still gets its outputs
  std::function<void()> before_commit;  ///< when they are whole, but not yet under their names
  bool announces = true;                ///< logs the device and decoder that it chose
};

/// Whoever is watching a run.
struct Audience {
  /// Called on the caller's thread while the run lasts.
  std::function<void(const Progress&)> on_progress;
  Clock::duration interval = std::chrono::milliseconds{100};
  Viewer* viewer = nullptr;
};

/// One input taken to its outputs, of which none appears unless all are written.
class Run {
 public:
  /// `outputs` and `inputs` are the files that it writes and reads beside those of `options`.
  Run(const RunOptions& options, const Stop& stop, Audience audience,
      std::vector<std::filesystem::path> outputs, std::vector<std::filesystem::path> inputs);

  /// One of those named to the constructor. Null for an empty name.
  OutputFile* output(const std::filesystem::path& name);
  /// The device that was chosen, for the stage to use too.
  [[nodiscard]] Compute compute() const;
  [[nodiscard]] bool draws() const {
    return !options_.video.empty() || audience_.viewer != nullptr || draws_anyway_;
  }
  /// For a sink of the caller's that needs the drawing.
  void draw_anyway() { draws_anyway_ = true; }

  /// Returns false if it was stopped before the first frame.
  bool open_input(const std::filesystem::path& mask = {}, bool needs_colour = false);
  [[nodiscard]] media::Input& input() { return *input_; }
  [[nodiscard]] Device& device() const { return *device_; }

  void add_sink(std::unique_ptr<Sink> sink) { sinks_.push_back(std::move(sink)); }
  /// Adds the video's sink, if one is wanted, for drawings of this shape.
  void add_video_sink(const Frame& shape);

  /// Runs to the end, or until stopped. The stage must have been made after this Run.
  void execute(Stage& stage, const char* stage_name);
  [[nodiscard]] Report& report() { return report_; }
  /// An output of numbered files in a folder. Null for an empty name.
  OutputFolder* add_folder(const std::filesystem::path& name, const std::string& extension);
  /// Writes the report, and gives all outputs their names.
  Report commit();

 private:
  void watch(Pipeline& pipeline) const;
  [[noreturn]] void rethrow_keeping_recording(const Error& error);

  RunOptions options_;
  const Stop& callers_stop_;
  Stop stop_;
  Audience audience_;
  bool draws_anyway_ = false;
  Clock::time_point started_ = Clock::now();
  std::list<OutputFile> files_;
  std::list<OutputFolder> folders_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<media::Input> input_;
  std::vector<std::unique_ptr<Sink>> sinks_;
  /// It owns the pictures, which a failed stage may still be using.
  std::unique_ptr<Pipeline> pipeline_;
  Report report_;
};

/// Whether frames from it come whether or not they are read, as far as its name tells.
bool is_live_input(const RunOptions& options);

}  // namespace flowtrack
