#include "pipeline/report.hpp"

#include <nlohmann/json.hpp>

namespace flowtrack {
namespace {

double rounded(double value) { return std::round(value * 1000) / 1000; }

Json in_milliseconds(const Histogram& latency) {
  return {{"median", rounded(1000 * latency.percentile(0.5))},
          {"p99", rounded(1000 * latency.percentile(0.99))},
          {"max", rounded(1000 * latency.percentile(1))}};
}

Json to_json(const PointTotals& points, std::int64_t frames) {
  Json events = Json::object();
  for (const auto& [kind, count] : points.events) events[std::string{name(kind)}] = count;
  return {{"tracks", points.tracks},
          {"rows", points.rows},
          {"mean_live", rounded(static_cast<double>(points.rows) /
                                static_cast<double>(std::max<std::int64_t>(frames, 1)))},
          {"events", events}};
}

}  // namespace

Json to_json(const Settings& settings) {
  Json json;
  for (const Setting& setting : all_settings()) {
    std::visit([&](const auto& value) { json[std::string{setting.key}] = value; },
               setting.get(setting, settings));
  }
  return json;
}

Json to_json(const Report& report) {
  const media::InputStatus& status = report.status;
  const PipelineTotals& totals = report.totals;
  Json json{{"format_version", 1},
            {"input", report.input},
            {"outcome", report.stopped      ? "stopped"
                        : status.damage > 0 ? "damaged"
                                            : "done"},
            {"width", report.width},
            {"height", report.height},
            {"live", report.live},
            {"start", status.start},
            {"outputs", report.outputs},
            {"backend", report.backend == Backend::cuda ? "cuda" : "cpu"},
            {"device", report.device},
            {"decoder", status.decoder},
            {"encoder", report.encoder},
            {"frames",
             {{"read", status.frames + status.skipped},
              {"processed", totals.progress.frames},
              {"dropped", report.frames_dropped()},
              {"damaged", status.damaged_frames}}},
            {"damage", status.first_damage},
            {"gaps", status.gaps},
            {"seconds", rounded(report.seconds)}};
  if (report.settings) {
    json["options"] = to_json(*report.settings);
    json["points"] = to_json(report.points, totals.progress.frames);
  }
  for (const StageTime& stage : totals.stages)
    json["stage_seconds"][stage.name] = rounded(stage.seconds);
  json["latency_ms"] = {{"capture_to_result", in_milliseconds(totals.capture_to_result)},
                        {"decode_to_result", in_milliseconds(totals.decode_to_result)},
                        {"capture_to_written", in_milliseconds(totals.capture_to_written)}};
  return json;
}

std::string to_text(const Json& json, bool indented) {
  return json.dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace) +
         (indented ? "\n" : "");
}

}  // namespace flowtrack
