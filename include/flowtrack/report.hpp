// How a run went. docs/formats.md describes the same as JSON.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "flowtrack/tracker.hpp"

namespace flowtrack {

struct StageTime {
  std::string name;
  double seconds = 0;  ///< that the busiest of its threads was busy
};

/// In seconds.
struct Latency {
  double median = 0;
  double p99 = 0;
  double max = 0;
};

struct FrameCounts {
  std::int64_t read = 0;
  std::int64_t processed = 0;
  std::int64_t dropped = 0;  ///< to keep up with a live source
  std::int64_t damaged = 0;  ///< approximate, as decoders work ahead
};

struct PointTotals {
  std::int64_t tracks = 0;  ///< born
  std::int64_t rows = 0;
  std::map<EventKind, std::int64_t> events;
};

struct ObjectTotals {
  std::int64_t objects = 0;
  std::int64_t rows = 0;
};

struct Report {
  // Known from the start.
  std::string input;  ///< without a URL's secrets
  int width = 0;
  int height = 0;
  double sample_aspect = 1;  ///< a pixel's width over its height
  bool live = false;
  double start = 0;  ///< of the first frame taken, in seconds after the input's first
  std::vector<std::string> outputs;
  Backend backend = Backend::cpu;
  std::string device;  ///< for people, as are the decoder and the encoder
  std::string decoder;
  std::string encoder;

  bool stopped = false;  ///< before the input's end
  std::string damage;    ///< the first sign that the input was damaged or cut off; empty if none
  int gaps = 0;          ///< times that a stream was lost
  FrameCounts frames;
  std::optional<PointTotals> points;  ///< if it tracked any
  ObjectTotals objects;
  std::vector<std::string> warnings;  ///< such as of added points that were lost; they are logged
  double seconds = 0;
  std::vector<StageTime> stages;
  Latency capture_to_result;
  Latency decode_to_result;
  Latency capture_to_written;
};

}  // namespace flowtrack
