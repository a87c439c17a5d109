#include "cli/command.hpp"
#include "cli/single_run.hpp"
#include "media/still.hpp"

namespace flowtrack::cli {

Action add_flow(const Flags& flags) {
  const auto command = std::make_shared<SingleRun>(flags, Task::flow, group::kFlowRun);
  const auto second = std::make_shared<std::string>();
  Outputs& outputs = command->options.outputs;
  flags.positional("INPUT", command->input, "As for track, or the first of two pictures");
  flags.positional("SECOND_IMAGE", *second, "The second picture", false);
  flags.path("-o,--output", outputs.flow_video,
             "The view, as a video or, for two frames, a .png (NAME.flow.mp4)");
  flags.path("--flo", outputs.flo, "Folder for Middlebury .flo files", "DIR");
  flags.path("--kitti", outputs.kitti, "Folder for KITTI 16-bit PNG files, with a validity mask",
             "DIR");
  return [command, second, &outputs] {
    if (second->empty())
      return command->start(media::locate(command->input), outputs.flow_video, ".flow.mp4");
    return command->start(media::image_pair(command->input, *second), outputs.flow_video,
                          ".flow.png");
  };
}

}  // namespace flowtrack::cli
