#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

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
  /// One that may come many times. `add` is called for each, in the order of all flags.
  void repeated(const std::string& name, const std::string& kind, const std::string& help,
                const std::function<void(const std::string&)>& add) const;
  void path(const std::string& names, std::filesystem::path& target, const std::string& help,
            const std::string& kind = "FILE") const;
  /// Any of them, with commas between.
  void choices(const std::string& name, const std::vector<std::string_view>& choices,
               std::vector<std::string>& target, const std::string& help) const;

  void number(const std::string& name, double min, double max, bool whole, const std::string& help,
              const std::function<void(double)>& set) const;
  /// Whole numbers with commas between them.
  void numbers(const std::string& name, std::vector<int>& target, int min, int max,
               const std::string& help) const;

 private:
  CLI::App* app_;
  std::string group_;
};

}  // namespace flowtrack::cli
