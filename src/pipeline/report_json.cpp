#include "pipeline/report_json.hpp"

#include <nlohmann/json.hpp>

#include "pipeline/needs.hpp"

namespace flowtrack {
namespace {

double rounded(double value) { return std::round(value * 1000) / 1000; }

Json in_milliseconds(const Latency& latency) {
  return {{"median", rounded(1000 * latency.median)},
          {"p99", rounded(1000 * latency.p99)},
          {"max", rounded(1000 * latency.max)}};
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

Json to_json(const RunOptions& options, OptionGroups groups) {
  Json json = Json::object();
  for (const Option& option : all_options()) {
    if ((option.group & groups) == 0) continue;
    Json& entry = json[std::string{option.key}];
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (!std::is_same_v<T, std::monostate>) entry = value;
        },
        option.get(option, options));
  }
  return json;
}

Json to_json(const Report& report, const RunOptions& options) {
  const Needs needs = needs_of(options);
  const OptionGroups groups =
      group::kReading |
      (needs.tracking ? group::kTracking | group::kOverlay | group::kMarks | group::kMeasuring
                      : 0) |
      (needs.flow_view ? group::kFlowView : 0) | (needs.video ? group::kEncoding : 0);
  Json json{{"format_version", 1},
            {"input", report.input},
            {"outcome", report.stopped           ? "stopped"
                        : !report.damage.empty() ? "damaged"
                                                 : "done"},
            {"width", report.width},
            {"height", report.height},
            {"live", report.live},
            {"start", report.start},
            {"outputs", report.outputs},
            {"backend", report.backend == Backend::cuda ? "cuda" : "cpu"},
            {"device", report.device},
            {"decoder", report.decoder},
            {"encoder", report.encoder},
            {"frames",
             {{"read", report.frames.read},
              {"processed", report.frames.processed},
              {"dropped", report.frames.dropped},
              {"damaged", report.frames.damaged}}},
            {"damage", report.damage},
            {"gaps", report.gaps},
            {"seconds", rounded(report.seconds)},
            {"options", to_json(options, groups)}};
  if (report.points) json["points"] = to_json(*report.points, report.frames.processed);
  if (report.objects.objects > 0)
    json["objects"] = {{"objects", report.objects.objects}, {"rows", report.objects.rows}};
  if (!report.warnings.empty()) json["warnings"] = report.warnings;
  for (const StageTime& stage : report.stages)
    json["stage_seconds"][stage.name] = rounded(stage.seconds);
  json["latency_ms"] = {{"capture_to_result", in_milliseconds(report.capture_to_result)},
                        {"decode_to_result", in_milliseconds(report.decode_to_result)},
                        {"capture_to_written", in_milliseconds(report.capture_to_written)}};
  return json;
}

std::string to_text(const Json& json, bool indented) {
  return json.dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace) +
         (indented ? "\n" : "");
}

}  // namespace flowtrack
