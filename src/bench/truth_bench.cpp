#include "bench/truth_bench.hpp"

#include <nlohmann/json.hpp>

#include "bench/opencv_tracker.hpp"
#include "bench/score.hpp"
#include "core/fail.hpp"
#include "flowtrack/opencv.hpp"
#include "media/input.hpp"
#include "pipeline/report_json.hpp"

namespace flowtrack::bench {
namespace {

/// OpenCV's own defaults with the usual check, whatever flowtrack's options are.
TrackerOptions peer_options() {
  TrackerOptions options = preset("classic");
  options.backward_limit = 1;
  return options;
}

using Queries = std::multimap<std::int64_t, Track>;  ///< by frame

Queries queries_of(std::span<const TrueTrack> truth, const Frame& shape, const std::string& name) {
  constexpr float kOverhang = 0.02F;  // of the picture, by which labels at its edge may miss it
  const auto width = static_cast<float>(shape.width);
  const auto height = static_cast<float>(shape.height);
  Queries queries;
  for (const TrueTrack& track : truth) {
    const auto [x, y] = *track.begin()->second;
    const Vec2 inside{std::clamp(x, 0.0F, width - 1), std::clamp(y, 0.0F, height - 1)};
    if (std::abs(x - inside.x) > 1 + kOverhang * width ||
        std::abs(y - inside.y) > 1 + kOverhang * height)
      fail("{}: the point ({}, {}) is outside the {}x{} picture", name, x, y, width, height);
    queries.emplace(track.begin()->first, Track{std::ssize(queries), inside});
  }
  return queries;
}

/// As OpenCV's own reader gives it, from 0 to 255.
cv::Mat full_range_gray(const Frame& frame) {
  constexpr double kGain = 255.0 / 219;
  cv::Mat gray;
  as_mat(frame).convertTo(gray, CV_8U, frame.colour.full_range ? 1 : kGain,
                          frame.colour.full_range ? 0 : -16 * kGain);
  return gray;
}

Accuracy with_score(Accuracy row, const Score& score) {
  row.visible = score.visible();
  row.rows = score.rows();
  row.right_rows = score.right_rows();
  row.average_jaccard = score.average_jaccard();
  row.precision = score.precision();
  return row;
}

}  // namespace

Accuracies measure_accuracy(const Suite& suite, const std::filesystem::path& truth_file,
                            const Stop& stop) {
  const std::vector<TrueTrack> truth = read_truth(truth_file);
  std::int64_t frames = 0;
  for (const TrueTrack& track : truth) frames = std::max(frames, track.rbegin()->first + 1);
  TrackerOptions options = suite.run.tracker;
  options.first_id = options.max_added_points = static_cast<int>(truth.size());
  Tracker tracker{options, suite.run.compute};
  OpenCvTracker peer{peer_options()};

  if (suite.run.decode.decoder == Decoder::nvdec)
    fail<UsageError>("--truth decodes in software, as OpenCV needs the frames too");
  media::Input input{suite.input, {suite.run.read, {}, suite.run.compute.threads}, stop};
  if (stop.requested()) return {};
  const Frame shape = input.shape();
  const Queries queries = queries_of(truth, shape, truth_file.string());
  Score ours{truth, shape.width, shape.height};
  Score theirs = ours;
  media::InputFrame frame;
  for (std::int64_t index = 0; index < frames; ++index) {
    if (!input.read(frame)) {
      if (stop.requested()) return {};
      fail("{} goes on to frame {}, but {} has only {} frames", truth_file.string(), frames - 1,
           suite.input.name, index);
    }
    if (suite.with_opencv) peer.track(full_range_gray(frame.tracked()));
    theirs.add(index, peer.tracks());
    for (auto [query, end] = queries.equal_range(index); query != end; ++query) {
      tracker.place_point(query->second.id, query->second.position);
      if (suite.with_opencv) peer.add(query->second.id, query->second.position);
    }
    ours.add(index, tracker.track(frame.tracked()).tracks);
  }

  const auto row = [&](const char* engine, const std::string& preset, const Score& score) {
    return with_score({engine, preset, shape.width, shape.height, frames, std::ssize(truth)},
                      score);
  };
  Accuracies result{{row(tracker.backend() == Backend::cuda ? "cuda" : "cpu",
                         suite.preset.empty() ? "accurate" : suite.preset, ours)},
                    input.status().first_damage};
  if (suite.with_opencv) result.rows.push_back(row("opencv", "default", theirs));
  return result;
}

std::string to_table(const std::vector<Accuracy>& rows) {
  constexpr std::string_view kColumns = "{:<8}{:<10}{:>10}{:>8}{:>8}{:>9}{:>9}{:>9}{:>9}{:>11}\n";
  std::string table = fmt::format(kColumns, "engine", "preset", "size", "frames", "points",
                                  "visible", "rows", "right", "jaccard", "precision");
  for (const Accuracy& row : rows) {
    table += fmt::format(
        kColumns, row.engine, row.preset, fmt::format("{}x{}", row.width, row.height), row.frames,
        row.points, row.visible, row.rows, row.right_rows,
        fmt::format("{:.3f}", row.average_jaccard), fmt::format("{:.3f}", row.precision));
  }
  return table;
}

std::string to_json_text(const std::vector<Accuracy>& rows) {
  Json json = Json::array();
  for (const Accuracy& row : rows) {
    json.push_back({{"engine", row.engine},
                    {"preset", row.preset},
                    {"width", row.width},
                    {"height", row.height},
                    {"frames", row.frames},
                    {"points", row.points},
                    {"visible", row.visible},
                    {"rows", row.rows},
                    {"right_rows", row.right_rows},
                    {"average_jaccard", row.average_jaccard},
                    {"precision", row.precision}});
  }
  return to_text(json);
}

}  // namespace flowtrack::bench
