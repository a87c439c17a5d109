#include "cli/command.hpp"
#include "cli/presentation.hpp"
#include "cli/shared_flags.hpp"

namespace flowtrack::cli {
namespace {

struct TrackCommand {
  std::string input;
  RunOptions options;
  TrackingFlags tracking;
  std::filesystem::path tracks;
  std::filesystem::path events;
  bool show = false;

  int run() {
    TrackOptions track = tracking.resolve();
    track.tracks = {tracks};
    track.events = events;
    options.input = media::locate(input);
    if (!show && options.video.empty() && tracks.empty() && events.empty() &&
        options.report.empty()) {
      show = is_live_input(options);
      if (!show) options.video = options.input.stem + ".tracked.mp4";
    }
    return present(
        [&](const Stop& stop, const Audience& audience) {
          return run_track(options, track, stop, audience);
        },
        show ? std::optional<WindowWish>{{options.input.name, track.settings.overlay}}
             : std::nullopt);
  }
};

}  // namespace

Action add_track(const Flags& flags) {
  const auto command = std::make_shared<TrackCommand>();
  RunOptions& options = command->options;
  flags.positional("INPUT", command->input,
                   "A video, a folder or pattern of images, - for standard input, demo, camera, "
                   "/dev/videoN or a URL");
  flags.path("-o,--output", options.video, "Video with the tracks drawn on it (NAME.tracked.mp4)");
  flags.path("--tracks", command->tracks, "Tracks as CSV, or as .npz; - is standard output");
  flags.path("--events", command->events, "Births and losses as CSV");
  command->tracking.add(flags);
  add_run_flags(flags, options, command->show);
  return [command] { return command->run(); };
}

}  // namespace flowtrack::cli
