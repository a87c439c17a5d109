#include "bench/measurement.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "pipeline/report_json.hpp"

namespace flowtrack::bench {
namespace {

double microseconds(double seconds) { return std::round(seconds * 1e7) / 10; }

constexpr std::string_view kColumns =
    "{:<18}{:<8}{:<10}{:>10}{:>8}{:>8}{:>10}{:>10}{:>10}{:>10}{:>8}  {}\n";

}  // namespace

std::string Measurement::limit() const {
  const auto slowest = std::ranges::max_element(parts, {}, &StageTime::seconds);
  return slowest != parts.end() ? slowest->name : "";
}

double Samples::percentile(double share) const {
  if (seconds_.empty()) return 0;
  std::vector<double> sorted = seconds_;
  std::ranges::sort(sorted);
  return sorted[std::min(static_cast<std::size_t>(share * size()), sorted.size() - 1)];
}

Samples Budget::sample(const std::function<double(int)>& step) const {
  constexpr int kWarmUp = 3;
  constexpr int kLeast = 5;
  constexpr int kMost = 2000;
  for (int i = 0; i < kWarmUp; ++i) step(i);
  Samples samples;
  const Clock::time_point start = Clock::now();
  while (samples.size() < kMost && !stop.requested() &&
         (samples.size() < kLeast || seconds_since(start) < seconds)) {
    samples.add(step(kWarmUp + samples.size()));
  }
  return samples;
}

void set_latency(Measurement& measurement, const Samples& samples) {
  measurement.seconds_per_frame = measurement.median_latency = samples.percentile(0.5);
  measurement.samples = samples.size();
  measurement.p99_latency = samples.percentile(0.99);
}

std::string table_heading() {
  return fmt::format(kColumns, "stage", "engine", "preset", "size", "points", "live", "fps",
                     "us/frame", "median us", "p99 us", "err px", "us by part (* limits)");
}

std::string table_row(const Measurement& m) {
  const auto whole = [](double value) {
    return fmt::format("{:.{}f}", value, value < 100 ? 1 : 0);
  };
  std::vector<std::string> parts;
  for (const StageTime& part : m.parts) {
    parts.push_back(fmt::format("{} {}{}", part.name, whole(1e6 * part.seconds),
                                part.name == m.limit() ? "*" : ""));
  }
  return fmt::format(kColumns, m.output.empty() ? m.stage : m.stage + ":" + m.output, m.engine,
                     m.preset, fmt::format("{}x{}", m.width, m.height), m.points,
                     std::lround(m.live_points), whole(1 / m.seconds_per_frame),
                     whole(1e6 * m.seconds_per_frame), whole(1e6 * m.median_latency),
                     whole(1e6 * m.p99_latency),
                     m.error_px ? fmt::format("{:.3f}", *m.error_px) : "-", fmt::join(parts, ", "));
}

std::string to_json_text(const std::vector<Measurement>& measurements) {
  Json rows = Json::array();
  for (const Measurement& m : measurements) {
    Json row{{"stage", m.stage},
             {"engine", m.engine},
             {"preset", m.preset},
             {"width", m.width},
             {"height", m.height},
             {"points", m.points},
             {"live_points", std::round(m.live_points)},
             {"fps", std::round(10 / m.seconds_per_frame) / 10},
             {"us_per_frame", microseconds(m.seconds_per_frame)},
             {"median_us", microseconds(m.median_latency)},
             {"p99_us", microseconds(m.p99_latency)},
             {"samples", m.samples}};
    if (!m.output.empty()) row["output"] = m.output;
    if (m.error_px) row["error_px"] = *m.error_px;
    for (const StageTime& part : m.parts) row["parts_us"][part.name] = microseconds(part.seconds);
    if (!m.parts.empty()) row["limited_by"] = m.limit();
    rows.push_back(row);
  }
  return to_text(rows);
}

}  // namespace flowtrack::bench
