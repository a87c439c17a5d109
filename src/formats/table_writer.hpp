// Tracks, events, objects and measures, frame by frame. docs/formats.md describes the files.
#pragma once

#include <memory>

#include "core/output_file.hpp"
#include "flowtrack/tracker.hpp"
#include "tracking/measurer.hpp"

namespace flowtrack {

class TableWriter {
 public:
  virtual ~TableWriter() = default;
  virtual void write(const TrackedFrame& frame) = 0;
  virtual void finish() = 0;
};

/// If it is `prompt`, every frame is written at once, for a reader who is waiting.
std::unique_ptr<TableWriter> make_tracks_csv(OutputFile& file, bool prompt);
std::unique_ptr<TableWriter> make_events_csv(OutputFile& file, bool prompt);
std::unique_ptr<TableWriter> make_objects_csv(OutputFile& file, bool prompt);
std::unique_ptr<TableWriter> make_measures_csv(OutputFile& file, bool prompt, Measurer measurer);
std::unique_ptr<TableWriter> make_tracks_npz(OutputFile& file);

}  // namespace flowtrack
