#pragma once

#include "pipeline/job.hpp"

namespace flowtrack {

/// source -> stages -> sink -> sink ..., a thread each, joined by bounded queues.
///
/// A file waits for the slowest of them. A live source does not: a frame that is still waiting
/// for the stages when the next arrives is dropped.
struct Pipeline {
  /// Returns false at the end, and once `stop` is requested.
  std::function<bool(media::InputFrame&)> source;
  Stop& stop;  ///< which the pipeline requests when it fails
  bool live = false;
  std::optional<double> expected_seconds;

  Device& device;
  bool in_colour = false;  ///< whether the stages need more than luma
  const char* stage_name = "";
  std::vector<std::unique_ptr<Stage>> stages;
  std::vector<std::unique_ptr<Sink>> sinks;

  template <class Part, class... Arguments>
  void add(Arguments&&... arguments) {
    auto part = std::make_unique<Part>(std::forward<Arguments>(arguments)...);
    if constexpr (std::derived_from<Part, Stage>) {
      stages.push_back(std::move(part));
    } else {
      sinks.push_back(std::move(part));
    }
  }
};

/// Blocks until the source's last frame is written, and fills in what `report` says of frames and
/// time. Rethrows the first error of any thread.
void flow_through(Pipeline pipeline, const RunHooks& hooks, Report& report);

}  // namespace flowtrack
