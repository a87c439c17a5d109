#include "cli/shared_flags.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"

namespace flowtrack::cli {
namespace {

constexpr double kYear = 365 * 24 * 3600;

Setting::Value value_from(const std::string& text) {
  if (const auto number = to_number(text)) return *number;
  return lower_case(text);
}

void add_live_flags(const Flags& flags, RunOptions& options, bool& show) {
  const Flags group = flags.group("Live");
  media::InputOptions& reading = options.reading;
  group.toggle("--show", show, "Show a window; press H in it for its keys");
  group.toggle("--realtime", reading.realtime,
               "Play a file as a live source, dropping frames that come too fast");
  group.text("--size", "WxH", "Picture size to ask of a camera",
             [&](const std::string& text) { reading.size = parse_size("--size", text); });
  group.text("--format", "NAME", "Format to ask of a camera, such as mjpeg or yuyv422",
             [&](const std::string& text) { reading.format = lower_case(text); });
  group.number("--timeout", reading.timeout, 0.1, 3600,
               "Seconds of silence after which a camera or stream is lost (5)");
  group.number("--reconnect", reading.reconnect, 0, kYear,
               "Seconds for which a lost stream is tried again (60)");
}

}  // namespace

void add_compute_flags(const Flags& flags, RunOptions& options, bool one_device) {
  const Flags group = flags.group("Hardware");
  group.choice("--backend", {"auto", "cpu", "cuda"}, "Where to work; the results are the same",
               [&](int choice) { options.compute.backend = static_cast<Backend>(choice); });
  if (one_device) group.number("--device", options.compute.device, 0, 1023, "Which GPU");
  group.number("--threads", options.compute.threads, 0, 1024,
               "For tracking, decoding and encoding; 0 is automatic");
  group.choice("--decoder", {"auto", "software", "nvdec"}, "How to decode",
               [&](int choice) { options.reading.decoder = static_cast<Decoder>(choice); });
  group.number("--decode-sessions", options.reading.decode_sessions, 0, 64,
               "NVDEC sessions for one file; 0 is automatic");
  group.number("--decode-memory", options.reading.decode_memory, 0, 1 << 20,
               "MiB of GPU memory that they may decode ahead into (4096)");
}

void add_reading_flags(const Flags& flags, RunOptions& options) {
  const Flags group = flags.group("Input");
  group.number("--start", options.reading.start, 0, kYear, "Seconds to skip");
  group.number("--duration", options.reading.duration, 0.001, kYear, "Seconds to read");
  group.text("--fps", "X|N/D",
             "Frames a second of real time, for time and velocities; or to ask of a camera",
             [&](const std::string& text) { options.reading.fps = parse_rate("--fps", text); });
}

void add_view_flags(const Flags& flags, FlowRunOptions& options) {
  const Flags group = flags.group("Video");
  group.choice("--view", {"colour", "arrows", "both"}, "How dense flow is shown (colour)",
               [&](int choice) { options.view = static_cast<FlowView>(choice); });
  group.number("--full-scale", options.full_scale, 0, 10'000,
               "Pixels a frame that get full colour; 0 follows the motion");
}

void add_encoding_flags(const Flags& flags, RunOptions& options) {
  const Flags group = flags.group("Video");
  media::EncoderOptions& encoding = options.encoding;
  group.text("--codec", "NAME", "h264, hevc, vp9, av1, or an FFmpeg encoder",
             [&](const std::string& text) { encoding.codec = lower_case(text); });
  group.number("--quality,--crf", encoding.quality, 0, 51,
               "Lower is better and larger (20 for H.264)");
  group.text("--speed", "NAME",
             "From ultrafast to veryslow, or the encoder's own preset (veryfast)",
             [&](const std::string& text) { encoding.speed = text; });
}

void add_run_flags(const Flags& flags, RunOptions& options, bool& show) {
  flags.path("--report", options.report, "How the run went, as JSON");
  flags.toggle("--overwrite", options.overwrite, "Replace outputs that exist");
  add_encoding_flags(flags, options);
  add_reading_flags(flags, options);
  add_live_flags(flags, options, show);
  add_compute_flags(flags, options);
}

void TrackingFlags::add(const Flags& flags, bool for_bench) {
  const Flags tracking = flags.group("Tracking");
  tracking.text("--preset", "accurate|classic", "What the other options start from",
                [this](const std::string& name) { preset_ = name; });
  tracking.path("--config", config_, "TOML file of the options below, with _ for -");
  tracking.path("--points", points_, "CSV of your own points: x, y, and optionally frame and id");
  if (!for_bench)
    tracking.path("--mask", mask_,
                  "Image that is black or transparent where there may be no points");

  const Settings defaults;
  for (const Setting& setting : all_settings()) {
    if (setting.is_drawing && for_bench) continue;
    std::string name{setting.key};
    std::ranges::replace(name, '_', '-');
    const Setting::Value usual = setting.get(setting, defaults);
    const std::string help = std::visit(
        [&](const auto& value) { return fmt::format("{} ({})", setting.help, value); }, usual);
    const Flags group = setting.is_drawing ? flags.group("Video") : tracking;
    if (std::holds_alternative<bool>(usual)) {
      group.toggle(fmt::format("--{0},!--no-{0}", name), help,
                   [this, &setting](bool on) { given_[setting.key] = on; });
    } else {
      const std::string kind = !setting.choices.empty()
                                   ? fmt::format("{}", fmt::join(setting.choices, "|"))
                               : std::holds_alternative<double>(usual) ? "X"
                                                                       : "N";
      group.text("--" + name, kind, help, [this, &setting](const std::string& text) {
        given_[setting.key] = value_from(text);
      });
    }
  }
}

TrackOptions TrackingFlags::resolve() const {
  TrackOptions options{.mask = mask_, .config = config_};
  options.settings = config_.empty() ? preset_settings(preset_.empty() ? "accurate" : preset_)
                                     : read_config(config_, preset_);
  // A copied preset names max_points without meaning to ask for more points than the user's own.
  if (!points_.empty()) options.settings.tracker.max_points = 0;
  for (const auto& [key, value] : given_) set(options.settings, key, value);
  if (!points_.empty()) options.points = read_points(points_);
  return options;
}

}  // namespace flowtrack::cli
