#pragma once

#include "cli/flags.hpp"
#include "core/option_sources.hpp"

namespace flowtrack::cli {

/// A flag for each option of some groups, and those that name presets and files of options.
class OptionFlags {
 public:
  OptionFlags(const Flags& flags, OptionGroups groups);
  OptionFlags(const OptionFlags&) = delete;
  OptionFlags& operator=(const OptionFlags&) = delete;

  /// Changes `options` as the parsed flags say, and reads the files that they name.
  void apply_to(RunOptions& options) const;

  [[nodiscard]] const OptionSources& sources() const { return sources_; }

 private:
  void add_marks(const Flags& flags);
  void add(const Flags& flags, const Option& option);

  OptionGroups groups_;
  OptionSources sources_;
  std::filesystem::path points_;
  std::filesystem::path mask_;
  std::filesystem::path pin_;
  std::vector<std::pair<const char*, std::string>> marks_;  ///< each flag, and what follows it
};

}  // namespace flowtrack::cli
