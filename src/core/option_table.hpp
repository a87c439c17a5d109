// One table of the options, from which flags, TOML keys, Python's keywords, range checks, reports
// and batch receipts all come.
#pragma once

#include <span>
#include <variant>

#include "flowtrack/error.hpp"
#include "flowtrack/run_options.hpp"

namespace flowtrack {

/// Of detected points, and of added ones.
inline constexpr int kMaxPoints = 1'000'000;
/// Beyond this, readers that use doubles mix ids up.
inline constexpr std::int64_t kMaxId = std::int64_t{1} << 53;

/// A command takes whole groups, and an output depends on whole groups. They combine with `|`.
using OptionGroups = unsigned;

namespace group {
inline constexpr OptionGroups kTracking = 1 << 0;
inline constexpr OptionGroups kOverlay = 1 << 1;
inline constexpr OptionGroups kFlowView = 1 << 2;
inline constexpr OptionGroups kEncoding = 1 << 3;
inline constexpr OptionGroups kReading = 1 << 4;
inline constexpr OptionGroups kLive = 1 << 5;
inline constexpr OptionGroups kCompute = 1 << 6;
inline constexpr OptionGroups kOneGpu = 1 << 7;
inline constexpr OptionGroups kDecoding = 1 << 8;
inline constexpr OptionGroups kMarks = 1 << 9;
inline constexpr OptionGroups kMeasuring = 1 << 10;

/// What a run on one input takes, whatever it computes.
inline constexpr OptionGroups kAnyRun =
    kEncoding | kReading | kLive | kCompute | kOneGpu | kDecoding;
inline constexpr OptionGroups kTrackRun = kAnyRun | kTracking | kOverlay | kMarks | kMeasuring;
inline constexpr OptionGroups kFlowRun = kAnyRun | kFlowView;
}  // namespace group

/// The first is for an option that is not set.
using OptionValue = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

/// Text for a number, say.
struct OptionTypeError : UsageError {
  using UsageError::UsageError;
};

struct Option {
  enum class Form : std::uint8_t { flag, whole, odd, real, rate, size, scale, choice, name };

  std::string_view key;  ///< as in TOML; the flag has dashes for its underscores
  OptionGroups group;
  std::string_view help;
  double min = 0;
  double max = 0;
  std::vector<std::string_view> choices;  ///< of an enumeration, in its order
  Form form = Form::name;
  OptionValue (*get)(const Option&, const RunOptions&) = nullptr;
  /// Throws a UsageError that gives what is allowed, and calls the option `name`.
  void (*set)(const Option&, RunOptions&, const OptionValue&, std::string_view name) = nullptr;
};

std::span<const Option> all_options();

/// `name` is a key or its flag. Throws UsageError unless it is of `groups`, and the value suits it.
void set(RunOptions& options, std::string_view name, const OptionValue& value, OptionGroups groups);

/// Throws UsageError for the first value that is out of range.
void validate(const RunOptions& options);

}  // namespace flowtrack
