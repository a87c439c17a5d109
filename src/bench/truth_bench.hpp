// How well flowtrack and OpenCV follow points whose true positions are known.
#pragma once

#include "bench/suite.hpp"

namespace flowtrack::bench {

struct Accuracy {
  std::string engine;  ///< cuda, cpu or opencv
  std::string preset;
  int width = 0;
  int height = 0;
  std::int64_t frames = 0;
  std::int64_t points = 0;
  std::int64_t visible = 0;  ///< places that were judged and showed their point
  std::int64_t rows = 0;     ///< that were judged
  std::int64_t right_rows = 0;
  double average_jaccard = 0;
  double precision = 0;
};

struct Accuracies {
  std::vector<Accuracy> rows;  ///< none if it was stopped
  std::string damage;          ///< the input's first sign of it
};

/// Gives each point in the first frame that shows it, and tracks to the truth's last frame. Throws
/// if the truth does not fit the input.
Accuracies measure_accuracy(const Suite& suite, const std::filesystem::path& truth_file,
                            const Stop& stop);

std::string to_table(const std::vector<Accuracy>& rows);
std::string to_json_text(const std::vector<Accuracy>& rows);

}  // namespace flowtrack::bench
