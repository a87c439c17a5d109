#include "core/option_table.hpp"

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "core/option_values.hpp"
#include "core/text.hpp"
#include "kernels/points/lucas_kanade.hpp"

namespace flowtrack {
namespace {

using Form = Option::Form;

template <class T>
constexpr bool kIsOptional = requires(T value) {
  value.has_value();
};

template <class T>
constexpr Form form_of() {
  if constexpr (kIsOptional<T>) return form_of<typename T::value_type>();
  return std::is_same_v<T, bool>     ? Form::flag
         : std::is_same_v<T, int>    ? Form::whole
         : std::is_same_v<T, double> ? Form::real
         : std::is_same_v<T, Size>   ? Form::size
         : std::is_same_v<T, Scale>  ? Form::scale
         : std::is_enum_v<T>         ? Form::choice
                                     : Form::name;
}

template <class T>
T from_value(const Option& option, const OptionValue& value, std::string_view name) {
  if constexpr (kIsOptional<T>) {
    if (std::holds_alternative<std::monostate>(value)) return {};
    return from_value<typename T::value_type>(option, value, name);
  } else if constexpr (form_of<T>() == Form::flag) {
    if (!std::holds_alternative<bool>(value))
      fail<OptionTypeError>("{} must be true or false", name);
    return std::get<bool>(value);
  } else if constexpr (form_of<T>() == Form::name) {
    if (!std::holds_alternative<std::string>(value)) fail<OptionTypeError>("{} must be text", name);
    return lower_case(std::get<std::string>(value));
  } else if constexpr (form_of<T>() == Form::size) {
    return to_size(name, value);
  } else if constexpr (form_of<T>() == Form::scale) {
    return to_scale(name, value);
  } else if constexpr (form_of<T>() == Form::choice) {
    return static_cast<T>(to_choice(name, value, option.choices));
  } else {
    return static_cast<T>(option.form == Form::rate
                              ? to_rate(name, value)
                              : to_bounded(name, value, option.min, option.max, option.form));
  }
}

template <class T>
OptionValue to_value(const Option& option, const T& value) {
  if constexpr (kIsOptional<T>) {
    return value ? to_value(option, *value) : OptionValue{};
  } else if constexpr (form_of<T>() == Form::choice) {
    return std::string{option.choices.at(static_cast<std::size_t>(value))};
  } else if constexpr (form_of<T>() == Form::size) {
    return fmt::format("{}x{}", value.width, value.height);
  } else if constexpr (form_of<T>() == Form::scale) {
    return fmt::format("{},{},{},{}={} {}", value.from.x, value.from.y, value.to.x, value.to.y,
                       value.length, value.unit);
  } else {
    return value;
  }
}

/// `Path` is the chain of members that leads from RunOptions to the value.
template <auto... Path>
Option member(Option option) {
  using T = std::remove_reference_t<decltype((RunOptions{}.*....*Path))>;
  if (option.form == Form::name) option.form = form_of<T>();
  option.get = [](const Option& self, const RunOptions& options) {
    return to_value(self, (options.*....*Path));
  };
  option.set = [](const Option& self, RunOptions& options, const OptionValue& value,
                  std::string_view name) {
    (options.*....*Path) = from_value<T>(self, value, name);
  };
  return option;
}

std::vector<Option> make_table() {
  using namespace group;
  using kernels::kMaxWindow;
  using kernels::kMinWindow;
  constexpr double kLongest = 1e9;  // seconds
// clang-format off
#define FT_OPTION(part, key, ...) member<&RunOptions::part, &decltype(RunOptions::part)::key>({#key, __VA_ARGS__})
  return {
    FT_OPTION(tracker, max_points, kTracking, "Tracks to keep alive by detecting corners", 0, kMaxPoints),
    FT_OPTION(tracker, min_distance, kTracking, "Pixels between a new point and any other; 0 is automatic", 0, 1000),
    FT_OPTION(tracker, corner_quality, kTracking, "The weakest corner taken, as a share of the strongest", 0, 1),
    FT_OPTION(tracker, window, kTracking, "Side of the Lucas-Kanade window in pixels", kMinWindow, kMaxWindow, {}, Form::odd),
    FT_OPTION(tracker, levels, kTracking, "Levels of the pyramid; 0 is automatic", 0, kernels::kMaxLevels),
    FT_OPTION(tracker, iterations, kTracking, "The most iterations of a fit from frame to frame", 1, 100),
    FT_OPTION(tracker, epsilon, kTracking, "A move shorter than this, in pixels, ends that fit", 0, 1),
    FT_OPTION(tracker, blur, kTracking, "Sigma of the blur before tracking, in pixels", 0, 1.5),
    FT_OPTION(tracker, backward_limit, kTracking, "Pixels a slow point may miss by when tracked back; 0 is no limit", 0, 100),
    FT_OPTION(tracker, anchors, kTracking, "Measure each point against its stored look"),
    FT_OPTION(tracker, patience, kTracking, "Frames for which a lost point is looked for", 0, 1'000'000),
    FT_OPTION(tracker, channel, kTracking, "What to track in a colour picture", 0, 0, {"luma", "red", "green", "blue", "auto"}),

    member<&RunOptions::direction>({"direction", kMarks, "Which way in time your points and objects are followed", 0, 0, {"forward", "backward", "both"}}),
    FT_OPTION(measure, scale, kMeasuring, "Two places and their real distance, such as 100,400,340,400=1m"),
    FT_OPTION(measure, smoothing, kMeasuring, "The most frames on either side that go into a speed or an acceleration", 2, 1000),

    FT_OPTION(overlay, colour, kOverlay, "What colours the points", 0, 0, {"direction", "speed", "id"}),
    FT_OPTION(overlay, trail, kOverlay, "Frames that a trail reaches back; -1 is automatic", -1, 300),
    FT_OPTION(overlay, point_size, kOverlay, "Radius of a point in pixels; 0 is automatic", 0, 50),
    member<&RunOptions::caption>({"caption", kOverlay, "Write frame, time and point count on the video"}),
    member<&RunOptions::legend>({"legend", kOverlay, "Show what the points' colours mean"}),
    member<&RunOptions::blur_objects>({"blur_objects", kOverlay, "Hide the boxes and quads"}),
    member<&RunOptions::draw_tracks>({"draw_tracks", kOverlay, "Draw points and outlines even over a blur or a pin"}),

    FT_OPTION(flow_view, view, kFlowView, "How dense flow is shown", 0, 0, {"colour", "arrows", "both"}),
    FT_OPTION(flow_view, full_scale, kFlowView, "Pixels a frame that get full colour; 0 follows the motion", 0, 10'000),

    FT_OPTION(encode, codec, kEncoding, "h264, hevc, vp9, av1, or an FFmpeg encoder"),
    FT_OPTION(encode, quality, kEncoding, "Lower is better and larger (20 for H.264)", 0, 51),
    FT_OPTION(encode, speed, kEncoding, "From ultrafast to veryslow, or the encoder's own preset (veryfast)"),

    FT_OPTION(read, start, kReading, "Seconds to skip", 0, kLongest),
    FT_OPTION(read, duration, kReading, "Seconds to read", 0.001, kLongest),
    FT_OPTION(read, fps, kReading, "Frames a second of real time, for time and velocities; or to ask of a camera", 0, 0, {}, Form::rate),

    FT_OPTION(read, realtime, kLive, "Play a file as a live source, dropping frames that come too fast"),
    FT_OPTION(read, size, kLive, "Picture size to ask of a camera or the demo"),
    FT_OPTION(read, format, kLive, "Format to ask of a camera, such as mjpeg or yuyv422"),
    FT_OPTION(read, timeout, kLive, "Seconds of silence after which a camera or stream is lost", 0.1, 3600),
    FT_OPTION(read, reconnect, kLive, "Seconds for which a lost stream is tried again", 0, kLongest),

    FT_OPTION(compute, backend, kCompute, "Where to work; the results are the same", 0, 0, {"auto", "cpu", "cuda"}),
    FT_OPTION(compute, device, kOneGpu, "Which GPU", 0, 1023),
    FT_OPTION(compute, threads, kCompute, "For tracking, decoding and encoding; 0 is automatic", 0, 1024),
    FT_OPTION(decode, decoder, kDecoding, "How to decode", 0, 0, {"auto", "software", "nvdec"}),
    FT_OPTION(decode, decode_sessions, kDecoding, "NVDEC sessions for one file; 0 is automatic", 0, 64),
    FT_OPTION(decode, decode_memory, kDecoding, "MiB of GPU memory that they may decode ahead into", 0, 1 << 20),
  };
#undef FT_OPTION
  // clang-format on
}

}  // namespace

std::span<const Option> all_options() {
  static const std::vector<Option> kTable = make_table();
  return kTable;
}

void set(RunOptions& options, std::string_view name, const OptionValue& value,
         OptionGroups groups) {
  std::string key{name.starts_with("--") ? name.substr(2) : name};
  std::ranges::replace(key, '-', '_');
  std::vector<std::string_view> keys;
  for (const Option& option : all_options()) {
    if ((option.group & groups) == 0) continue;
    if (option.key == key) return option.set(option, options, value, name);
    keys.push_back(option.key);
  }
  fail<UsageError>("there is no option '{}' here; the options are {}", name, fmt::join(keys, ", "));
}

void validate(const RunOptions& options) {
  RunOptions copy;
  for (const Option& option : all_options())
    option.set(option, copy, option.get(option, options), option.key);
  const TrackerOptions& tracker = options.tracker;
  to_bounded("max_added_points", tracker.max_added_points, 0, kMaxPoints, Form::whole);
  if (tracker.first_id < 0 || tracker.first_id > kMaxId + 1)
    fail<UsageError>("first_id must be from 0 to {}", kMaxId + 1);
}

}  // namespace flowtrack
