#include "media/tiff/stack_layout.hpp"

#include <map>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace flowtrack::media {
namespace {

constexpr double kMostPages = 1e9;

/// What stands between the first `before` and the `after` that follows it; empty if nothing does.
std::string_view between(std::string_view text, std::string_view before, char after) {
  const auto start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  return text.substr(0, text.find(after));
}

std::int64_t count_in(std::string_view text) {
  const double count = to_number(text).value_or(1);
  return count >= 1 && count <= kMostPages ? static_cast<std::int64_t>(count) : 1;
}

double rate_of(std::string_view interval, std::string_view unit) {
  static const std::map<std::string_view, double> kSeconds{
      {"", 1},        {"s", 1},        {"sec", 1},         {"second", 1},
      {"seconds", 1}, {"ms", 1e-3},    {"msec", 1e-3},     {"us", 1e-6},
      {"usec", 1e-6}, {"µs", 1e-6},    {"\\u00B5s", 1e-6}, {"min", 60},
      {"minute", 60}, {"minutes", 60}, {"h", 3600},        {"hr", 3600},
      {"hour", 3600}, {"hours", 3600}};
  const auto known = kSeconds.find(unit);
  const double seconds =
      known != kSeconds.end() ? known->second * to_number(interval).value_or(0) : 0;
  return seconds >= 1e-6 && seconds <= 1e6 ? 1 / seconds : 0;
}

/// A stack without moments is a series of its slices, as ImageJ calls the frames of a plain one.
std::int64_t pages_per_frame(std::int64_t channels, std::int64_t slices, std::int64_t moments) {
  return moments > 1 ? channels * slices : channels;
}

std::string_view imagej_value(std::string_view description, std::string_view key) {
  return description.starts_with("ImageJ=") ? between(description, fmt::format("\n{}=", key), '\n')
                                            : "";
}

StackLayout ome_layout(std::string_view description, const std::string& name) {
  const auto value = [&](std::string_view key) {
    return between(description, fmt::format(" {}=\"", key), '"');
  };
  const auto channels =
      std::max<std::int64_t>(count_in(value("SizeC")) / count_in(value("SamplesPerPixel")), 1);
  const auto slices = count_in(value("SizeZ"));
  const auto moments = count_in(value("SizeT"));
  const std::string_view order = value("DimensionOrder");
  const auto time_axis = order.find(moments > 1 ? 'T' : 'Z');
  const auto pages = pages_per_frame(channels, slices, moments);
  if (moments * slices > 1 && ((channels > 1 && order.find('C') > time_axis) ||
                               (slices > 1 && order.find('Z') > time_axis))) {
    fail("{} has its pages in the order {}, not moment by moment; save one channel and depth of it",
         name, order);
  }
  return {pages, rate_of(value("TimeIncrement"), value("TimeIncrementUnit"))};
}

}  // namespace

StackLayout stack_layout(std::string_view description, const std::string& name) {
  if (description.find("<OME") != std::string_view::npos) return ome_layout(description, name);
  const auto value = [&](std::string_view key) { return imagej_value(description, key); };
  return {pages_per_frame(count_in(value("channels")), count_in(value("slices")),
                          count_in(value("frames"))),
          rate_of(value("finterval"), value("tunit"))};
}

std::int64_t imagej_pages(std::string_view description) {
  const std::string_view images = imagej_value(description, "images");
  return images.empty() ? 0 : count_in(images);
}

std::int64_t tifffile_pages(std::string_view description) {
  if (description.find(R"("truncated": true)") == std::string_view::npos) return 0;
  constexpr int kMostSamples = 4;
  std::vector<std::string> sizes = split(between(description, R"("shape": [)", ']'), ',');
  const std::size_t of_a_page = !sizes.empty() && count_in(sizes.back()) <= kMostSamples ? 3 : 2;
  sizes.resize(sizes.size() - std::min(sizes.size(), of_a_page));
  double pages = 1;
  for (const std::string& size : sizes) pages *= static_cast<double>(count_in(size));
  return static_cast<std::int64_t>(std::min(pages, kMostPages));
}

}  // namespace flowtrack::media
