#include "cli/command.hpp"
#include "cli/presentation.hpp"
#include "cli/shared_flags.hpp"
#include "core/text.hpp"

namespace flowtrack::cli {
namespace {

struct FlowCommand {
  std::string input;
  std::string second;
  RunOptions options;
  FlowRunOptions flow;
  bool show = false;

  int run() {
    options.input = second.empty() ? media::locate(input) : image_pair(input, second);
    if (!show && options.video.empty() && flow.flo.empty() && flow.kitti.empty() &&
        options.report.empty()) {
      show = is_live_input(options);
      if (!show) options.video = options.input.stem + (second.empty() ? ".flow.mp4" : ".flow.png");
    }
    if (lower_case(options.video.extension().string()) == ".png")
      std::swap(options.video, flow.picture);
    return present(
        [&](const Stop& stop, const Audience& audience) {
          return run_flow(options, flow, stop, audience);
        },
        show ? std::optional<WindowWish>{{options.input.name}} : std::nullopt);
  }
};

}  // namespace

Action add_flow(const Flags& flags) {
  const auto command = std::make_shared<FlowCommand>();
  RunOptions& options = command->options;
  flags.positional("INPUT", command->input, "As for track, or the first of two pictures");
  flags.positional("SECOND_IMAGE", command->second, "The second picture", false);
  flags.path("-o,--output", options.video,
             "The view, as a video or, for two frames, a .png (NAME.flow.mp4)");
  flags.path("--flo", command->flow.flo, "Folder for Middlebury .flo files", "DIR");
  flags.path("--kitti", command->flow.kitti,
             "Folder for KITTI 16-bit PNG files, with a validity mask", "DIR");
  add_view_flags(flags, command->flow);
  add_run_flags(flags, options, command->show);
  return [command] { return command->run(); };
}

}  // namespace flowtrack::cli
