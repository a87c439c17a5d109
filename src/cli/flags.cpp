#include "cli/flags.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "cli/signals.hpp"
#include "core/fail.hpp"
#include "core/log.hpp"
#include "core/option_values.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"

namespace flowtrack::cli {
namespace {

/// Any argument may be a URL, and any message may quote it.
int complain(std::string message, int code, std::span<char*> arguments) {
  for (std::string_view argument : arguments) {
    if (argument.starts_with("--")) argument.remove_prefix(argument.find('=') + 1);
    const auto at = looks_like_url(argument) ? message.find(argument) : std::string::npos;
    std::error_code missing;
    if (at != std::string::npos && !std::filesystem::exists(argument, missing))
      message.replace(at, argument.size(), without_secrets(argument));
  }
  std::ranges::replace(message, '\n', ' ');
  log().error("{}", without_secrets_in_urls(message));
  return code;
}

/// CLI11 would read a folder called [2024] as a list of its own syntax.
std::vector<std::string> with_brackets_as_paths(std::span<char*> arguments) {
  std::vector<std::string> words{arguments.begin(), arguments.end()};
  for (std::string& word : words) {
    if (word.starts_with('[') && word.ends_with(']')) word.insert(0, "./");
  }
  return words;
}

}  // namespace

void Flags::positional(const std::string& name, std::string& target, const std::string& help,
                       bool required) const {
  app_->add_option(name, target, help)->required(required)->type_name("");
}

void Flags::positionals(const std::string& name, std::vector<std::string>& target,
                        const std::string& help, bool required) const {
  app_->add_option(name, target, help)->required(required)->type_name("");
}

void Flags::toggle(const std::string& names, const std::string& help,
                   const std::function<void(bool)>& set) const {
  app_->add_flag_function(
          names, [set](std::int64_t count) { set(count > 0); }, help)
      ->group(group_);
}

void Flags::toggle(const std::string& names, bool& target, const std::string& help) const {
  toggle(names, help, [&target](bool on) { target = on; });
}

void Flags::text(const std::string& names, const std::string& kind, const std::string& help,
                 const std::function<void(const std::string&)>& set) const {
  app_->add_option_function<std::string>(names, set, help)->type_name(kind)->group(group_);
}

void Flags::repeated(const std::string& name, const std::string& kind, const std::string& help,
                     const std::function<void(const std::string&)>& add) const {
  app_->add_option_function<std::string>(name, add, help)
      ->trigger_on_parse()
      ->type_name(kind)
      ->group(group_);
}

void Flags::path(const std::string& names, std::filesystem::path& target, const std::string& help,
                 const std::string& kind) const {
  text(names, kind, help, [&target, names](const std::string& given) {
    // CLI11 takes the next word whatever it is, and nobody means a file called --quiet.
    if (given.empty() || given.starts_with("--"))
      fail<UsageError>("{} needs a name after it", names);
    target = given;
  });
}

void Flags::choices(const std::string& name, const std::vector<std::string_view>& choices,
                    std::vector<std::string>& target, const std::string& help) const {
  text(name, fmt::format("{}", fmt::join(choices, ",")), help,
       [=, &target](const std::string& given) {
         target.clear();
         for (const std::string& part : split(given, ','))
           target.emplace_back(choices[to_choice(name, part, choices)]);
       });
}

void Flags::numbers(const std::string& name, std::vector<int>& target, int min, int max,
                    const std::string& help) const {
  text(name, "N,N", help, [=, &target](const std::string& given) {
    target.clear();
    for (const std::string& part : split(given, ','))
      target.push_back(
          static_cast<int>(to_bounded(name, number_or_text(part), min, max, Option::Form::whole)));
  });
}

void Flags::number(const std::string& name, double min, double max, bool whole,
                   const std::string& help, const std::function<void(double)>& set) const {
  text(name, whole ? "N" : "X", help, [=](const std::string& given) {
    set(to_bounded(name, number_or_text(given), min, max,
                   whole ? Option::Form::whole : Option::Form::real));
  });
}

int run_program(const char* summary, std::span<const Command> commands, int argc, char** argv) {
  CLI::App app{summary, std::filesystem::path{argv[0]}.filename()};
  const std::span arguments{argv + 1, argv + argc};
  try {
    app.set_version_flag("--version", "flowtrack " FLOWTRACK_VERSION FLOWTRACK_BUILD_NOTE);
    std::vector<std::pair<const CLI::App*, Action>> actions;
    for (const Command& command : commands) {
      CLI::App* parser =
          command.name != nullptr ? app.add_subcommand(command.name, command.summary) : &app;
      parser->get_formatter()->column_width(34);
      actions.emplace_back(parser, command.add(Flags{*parser}));
      parser->add_flag_callback(
          "-q,--quiet", [] { log().set_level(spdlog::level::warn); }, "Only warnings and errors");
      parser->add_flag_callback(
          "-v,--verbose", [] { log().set_level(spdlog::level::debug); },
          "FFmpeg's warnings and other detail too");
    }
    log().set_level(spdlog::level::info);
    app.require_subcommand(0, 1);
    auto words = with_brackets_as_paths(arguments);
    std::ranges::reverse(words);  // as CLI11 wants them
    app.parse(words);
    catch_signals();
    for (const auto& [parser, action] : actions) {
      if (parser->parsed()) return action();
    }
    fmt::print(stderr, "{}", app.help());
    return kBadUsage;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return complain(fmt::format("{}; see --help", error.what()), kBadUsage, arguments);
  } catch (const UsageError& error) {
    return complain(error.what(), kBadUsage, arguments);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", kFailed, arguments);
  } catch (const std::exception& error) {
    return complain(error.what(), kFailed, arguments);
  }
}

}  // namespace flowtrack::cli
