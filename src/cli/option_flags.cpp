#include "cli/option_flags.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "core/option_values.hpp"
#include "formats/marks.hpp"

namespace flowtrack::cli {
namespace {

constexpr const char* kOwnHeading = "Your points and objects";

const char* heading_of(OptionGroups of) {
  using namespace group;
  if (of == kTracking) return "Tracking";
  if (of == kMarks || of == kMeasuring) return kOwnHeading;
  if (of == kReading) return "Input";
  if (of == kLive) return "Live";
  return (of & (kOverlay | kFlowView | kEncoding)) != 0 ? "Video" : "Hardware";
}

std::string placeholder_for(const Option& option) {
  // In the order of Option::Form.
  constexpr std::array kPlaceholders{"", "N",   "N", "X", "X|N/D", "WxH", "X1,Y1,X2,Y2=LENGTH",
                                     "", "NAME"};
  return option.choices.empty() ? kPlaceholders.at(static_cast<std::size_t>(option.form))
                                : fmt::to_string(fmt::join(option.choices, "|"));
}

std::string help_for(const Option& option) {
  const OptionValue usual = option.get(option, {});
  const bool is_unset = usual == OptionValue{} || usual == OptionValue{""} ||
                        usual == OptionValue{false} || option.form == Option::Form::rate ||
                        option.form == Option::Form::scale;
  return is_unset ? std::string{option.help}
                  : fmt::format("{} ({})", option.help, to_string(usual));
}

}  // namespace

OptionFlags::OptionFlags(const Flags& flags, OptionGroups groups) : groups_{groups} {
  flags.path("--config", sources_.config, "TOML file of the options below, with _ for -");
  const Flags tracking = flags.group("Tracking");
  if ((groups & group::kTracking) != 0) {
    tracking.text("--preset", "accurate|classic", "What the other options start from",
                  [this](const std::string& name) { sources_.preset = name; });
    tracking.path("--points", points_, "CSV of your own points: x, y, and optionally frame and id");
  }
  if ((groups & group::kOverlay) != 0)
    tracking.path("--mask", mask_,
                  "Image that is black or transparent where there may be no points");
  if ((groups & group::kMarks) != 0) add_marks(flags);
  for (const Option& option : all_options()) {
    if ((option.group & groups) != 0) add(flags.group(heading_of(option.group)), option);
  }
}

void OptionFlags::add_marks(const Flags& flags) {
  const auto add = [&](const char* flag, const std::string& numbers, const char* help) {
    flags.group(kOwnHeading)
        .repeated(flag, "[NAME=]" + numbers + "[@FRAME]", help,
                  [this, flag](const std::string& text) { marks_.emplace_back(flag, text); });
  };
  add("--point", "X,Y",
      "A point to follow. Each of these may come again; with the same name, it corrects");
  add("--box", "X,Y,W,H", "A thing of any shape to follow");
  add("--quad", "X1,Y1,...,X4,Y4", "A flat surface to follow, clockwise from its top left");
  flags.group("Video").path("--pin", pin_, "Image to put on each quad");
}

void OptionFlags::add(const Flags& flags, const Option& option) {
  using enum Option::Form;
  std::string word{option.key};
  std::ranges::replace(word, '_', '-');
  const std::string spelling = "--" + word;
  if (option.form == flag) {
    flags.toggle(fmt::format("{},!--no-{}", spelling, word), help_for(option),
                 [this, spelling](bool on) { sources_.given[spelling] = on; });
    return;
  }
  const bool is_number = option.form == whole || option.form == odd || option.form == real;
  flags.text(word == "quality" ? "--quality,--crf" : spelling, placeholder_for(option),
             help_for(option), [this, spelling, is_number](const std::string& text) {
               sources_.given[spelling] = is_number ? number_or_text(text) : text;
             });
}

void OptionFlags::apply_to(RunOptions& options) const {
  OptionSources sources = sources_;
  sources.has_own_points = !points_.empty() || !marks_.empty();
  apply(sources, groups_, options);
  options.mask = mask_;
  if (!points_.empty()) options.added = read_points(points_);
  for (const auto& [flag, text] : marks_) add_mark(options, flag, text);
  options.pin = pin_;
}

}  // namespace flowtrack::cli
