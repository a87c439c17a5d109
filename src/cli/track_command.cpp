#include "cli/command.hpp"
#include "cli/single_run.hpp"

namespace flowtrack::cli {

Action add_track(const Flags& flags) {
  const auto command = std::make_shared<SingleRun>(flags, Task::track, group::kTrackRun);
  Outputs& outputs = command->options.outputs;
  flags.positional("INPUT", command->input,
                   "A video, a folder or pattern of images, - for standard input, demo, camera, "
                   "/dev/videoN or a URL");
  flags.path("-o,--output", outputs.video, "Video with the tracks drawn on it (NAME.tracked.mp4)");
  flags.path("--tracks", outputs.tracks.emplace_back(),
             "Tracks as CSV, or as .npz; - is standard output");
  flags.path("--events", outputs.events, "Births and losses as CSV");
  flags.path("--objects", outputs.objects, "Centres and corners of the boxes and quads as CSV");
  flags.path("--measures", outputs.measures,
             "Positions, speeds and accelerations as CSV, in the unit of --scale");
  flags.path("--plot", outputs.plot, "The same as a plot: .svg or .png");
  return [command, &outputs] {
    return command->start(media::locate(command->input), outputs.video, ".tracked.mp4");
  };
}

}  // namespace flowtrack::cli
