#include "batch/plan.hpp"

#include <set>

#include "batch/search.hpp"
#include "core/fail.hpp"
#include "core/output_file.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"
#include "core/thread_pool.hpp"
#include "media/sources/container.hpp"
#include "pipeline/needs.hpp"

namespace flowtrack::batch {
namespace {

namespace fs = std::filesystem;

bool is_folder(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_directory(path, unreadable);
}

bool is_url(const fs::path& argument) {
  std::error_code missing;
  return looks_like_url(argument.native()) && !fs::exists(argument, missing);
}

/// Relative names in the list are relative to it.
std::vector<fs::path> read_list(const fs::path& list) {
  constexpr std::size_t kMaxBytes = 256 << 20;
  std::vector<fs::path> paths;
  std::string text = read_text_file(list, kMaxBytes);
  std::ranges::replace(text, '\r', '\n');
  for (std::string_view line : split(text, '\n')) {
    if (line.size() > 1 && line.starts_with('"') && line.ends_with('"'))
      line = line.substr(1, line.size() - 2);
    if (line.empty() || line.starts_with('#')) continue;
    const fs::path path = (fs::is_regular_file(list) ? list.parent_path() : "") / line;
    paths.push_back(is_url(path) ? line : path);
  }
  return paths;
}

fs::path absolute_path(const fs::path& path) {
  return (fs::absolute(path) / "").lexically_normal().parent_path();
}

/// Each argument's own folder, from the deepest folder that holds them all. So one folder is
/// mirrored as it is, and several arguments cannot collide.
std::vector<fs::path> prefixes_of(const std::vector<fs::path>& arguments, const fs::path& list) {
  std::vector<fs::path> homes;
  homes.reserve(arguments.size());
  for (const fs::path& argument : arguments) {
    homes.push_back(is_folder(argument) ? absolute_path(argument)
                                        : absolute_path(argument).parent_path());
  }
  fs::path common = homes.empty() ? "" : homes.front();
  for (const fs::path& home : homes) {
    while (std::ranges::mismatch(common, home).in1 != common.end()) common = common.parent_path();
  }
  // From the list's own folder where possible, so that a longer list renames nothing.
  if (const fs::path root = list.empty() ? common : absolute_path(list).parent_path();
      std::ranges::mismatch(root, common).in1 == root.end()) {
    common = root;
  }
  for (fs::path& home : homes) home = home.lexically_relative(common);
  return homes;
}

/// So that no long video is left to run alone at the end.
void put_longest_first(std::vector<Item>& items, const Stop& stop) {
  constexpr double kUsualBytesPerSecond = 1e6;
  ThreadPool{available_cores()}.run(
      static_cast<int>(items.size()), 1, [&](int begin, int end, int) {
        for (Item& item : std::span{items}.subspan(begin, end - begin)) {
          std::error_code not_a_file;
          const std::uintmax_t bytes = fs::file_size(item.input, not_a_file);
          if (not_a_file || stop.requested()) continue;
          item.bytes = bytes;
          const double stated = media::stated_seconds(item.input);
          item.seconds = stated > 0 ? stated : static_cast<double>(bytes) / kUsualBytesPerSecond;
        }
      });
  std::ranges::stable_sort(items, std::greater{}, &Item::seconds);
}

void check_no_input_is_an_output(const Options& options, const std::vector<Item>& items) {
  std::set<fs::path> inputs;
  std::error_code unreadable;
  for (const Item& item : items) inputs.insert(fs::weakly_canonical(item.input, unreadable));
  for (const Item& item : items) {
    for (const std::string& kind : options.outputs) {
      const fs::path output = output_path(options, item, kind);
      if (inputs.contains(fs::weakly_canonical(output, unreadable))) {
        fail<UsageError>("{} is both an input and the output for {}", output.string(),
                         item.input.string());
      }
    }
  }
}

}  // namespace

std::span<const OutputKind> output_kinds() {
  using namespace group;
  constexpr OptionGroups kOfTables = kReading | kTracking | kMarks;
  static constexpr std::array<OutputKind, 10> kKinds{{
      {"video", ".tracked.mp4", kOfTables | kOverlay | kEncoding, &Outputs::video},
      {"tracks", ".tracks.csv", kOfTables, nullptr},
      {"npz", ".tracks.npz", kOfTables, nullptr},
      {"events", ".events.csv", kOfTables, &Outputs::events},
      {"objects", ".objects.csv", kOfTables, &Outputs::objects},
      {"measures", ".measures.csv", kOfTables | kMeasuring, &Outputs::measures},
      {"plot", ".plot.svg", kOfTables | kMeasuring, &Outputs::plot},
      {"flow", ".flow.mp4", kReading | kFlowView | kEncoding, &Outputs::flow_video},
      {"flo", ".flo", kReading, &Outputs::flo},
      {"kitti", ".kitti", kReading, &Outputs::kitti},
  }};
  return kKinds;
}

const OutputKind& output_kind(std::string_view name) {
  return *std::ranges::find(output_kinds(), name, &OutputKind::name);
}

std::vector<std::string> usual_outputs(const RunOptions& run) {
  std::vector<std::string> kinds{"video"};
  if (needs_of(run).points) kinds.emplace_back("tracks");
  if (needs_of(run).objects) kinds.emplace_back("objects");
  return kinds;
}

RunOptions run_for(const Options& options, RunOptions run, const Item& item,
                   const std::vector<std::string>& kinds) {
  Outputs& outputs = run.outputs;
  run.task = Task::flow;
  for (const std::string& name : kinds) {
    const OutputKind& kind = output_kind(name);
    (kind.output != nullptr ? outputs.*kind.output : outputs.tracks.emplace_back()) =
        output_path(options, item, name);
    if (kind.needs_points()) run.task = Task::track;
  }
  if (kinds == options.outputs) return run;
  // What only the outputs that are done asked for would now be in vain.
  if (outputs.video.empty()) std::tie(run.blur_objects, run.pin) = std::tuple{false, ""};
  if (outputs.measures.empty() && outputs.plot.empty()) run.measure = {};
  if (run.task == Task::track) return run;
  std::tie(run.added, run.objects, run.direction, run.mask) =
      std::tuple{AddedPoints{}, std::vector<AddedObject>{}, Direction::forward, ""};
  return run;
}

std::vector<Item> plan(const Options& options, const Stop& stop) {
  check_nothing_is_in_vain(run_for(options, options.run, {}, options.outputs));
  std::vector<fs::path> arguments =
      options.list.empty() ? std::vector<fs::path>{} : read_list(options.list);
  arguments.insert(arguments.end(), options.inputs.begin(), options.inputs.end());
  std::map<fs::path, Item> by_name;  // a file that is named twice is done once
  // A URL will fail alone, and nothing may know its secrets.
  for (const fs::path& argument : arguments) {
    if (!is_url(argument)) continue;
    const fs::path shown = without_secrets(argument.native());
    by_name[shown] = {shown, shown};
  }
  std::erase_if(arguments, is_url);
  const std::vector<fs::path> prefixes =
      prefixes_of(arguments, fs::is_regular_file(options.list) ? options.list : "");
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    std::vector<Item> found;
    if (is_folder(arguments[i])) {
      found = search_folder(arguments[i], options.out_dir);
    } else {
      found.push_back({arguments[i], arguments[i].filename()});
    }
    for (Item& item : found) {
      item.name = (prefixes[i] / item.name).lexically_normal();
      const Item& first = by_name.try_emplace(item.name, item).first->second;
      if (first.input != item.input && !is_same_file(first.input, item.input)) {
        fail<UsageError>("{} and {} would have the same outputs", first.input.string(),
                         item.input.string());
      }
    }
  }
  if (by_name.empty())
    fail("there are no videos in {}",
         arguments.empty() ? options.list.string() : arguments.front().string());

  std::vector<Item> items;
  items.reserve(by_name.size());
  for (auto& [name, item] : by_name) items.push_back(std::move(item));
  check_no_input_is_an_output(options, items);
  put_longest_first(items, stop);
  return items;
}

fs::path output_path(const Options& options, const Item& item, std::string_view kind) {
  return (options.out_dir / item.name) += output_kind(kind).suffix;
}

}  // namespace flowtrack::batch
