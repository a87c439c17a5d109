#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "flowtrack/media_options.hpp"

namespace CLI {
class App;
}

namespace flowtrack::cli {

/// The few kinds of flag that the commands have. It keeps CLI11's large header to one file.
/// Targets must outlive the parse.
class Flags {
 public:
  explicit Flags(CLI::App& app, std::string group = "Options")
      : app_{&app}, group_{std::move(group)} {}

  /// The same, for flags under another heading of the help.
  [[nodiscard]] Flags group(std::string heading) const { return Flags{*app_, std::move(heading)}; }

  void positional(const std::string& name, std::string& target, const std::string& help,
                  bool required = true) const;
  void positionals(const std::string& name, std::vector<std::string>& target,
                   const std::string& help, bool required = true) const;
  void toggle(const std::string& names, const std::string& help,
              const std::function<void(bool)>& set) const;
  void toggle(const std::string& names, bool& target, const std::string& help) const;
  void text(const std::string& names, const std::string& kind, const std::string& help,
            const std::function<void(const std::string&)>& set) const;
  void path(const std::string& names, std::filesystem::path& target, const std::string& help,
            const std::string& kind = "FILE") const;
  /// Gives `set` the position of the choice.
  void choice(const std::string& names, const std::vector<std::string>& choices,
              const std::string& help, const std::function<void(int)>& set) const;

  /// Any of them, with commas between.
  void choices(const std::string& name, const std::vector<std::string>& choices,
               std::vector<std::string>& target, const std::string& help) const;

  template <class Target>
  void number(const std::string& name, Target& target, double min, double max,
              const std::string& help) const {
    constexpr bool kWhole =
        std::is_same_v<Target, int> || std::is_same_v<Target, std::optional<int>>;
    text(name, kWhole ? "N" : "X", help, [=, &target](const std::string& given) {
      target = static_cast<std::conditional_t<kWhole, int, double>>(
          parse_number(name, given, min, max, kWhole));
    });
  }

  /// Whole numbers with commas between them.
  void numbers(const std::string& name, std::vector<int>& target, int min, int max,
               const std::string& help) const;

 private:
  static double parse_number(std::string_view flag, std::string_view text, double min, double max,
                             bool whole);

  CLI::App* app_;
  std::string group_;
};

/// A number, or a fraction such as 30000/1001. Throws a UsageError that names `flag` otherwise.
double parse_rate(std::string_view flag, std::string_view text);

/// Throws a UsageError that names `flag` unless `text` is WIDTHxHEIGHT.
Size parse_size(std::string_view flag, std::string_view text);

}  // namespace flowtrack::cli
