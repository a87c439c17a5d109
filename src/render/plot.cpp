#include "render/plot.hpp"

#include <fmt/format.h>

#include <cmath>
#include <span>

namespace flowtrack {
namespace {

using Anchor = Figure::Text::Anchor;
using Quantity = double Measure::*;

/// Tableau 10, which prints well and is known to readers.
constexpr std::array<Figure::Colour, Plot::kMostSeries> kColours{
    0x1f77b4, 0xff7f0e, 0x2ca02c, 0xd62728, 0x9467bd,
    0x8c564b, 0xe377c2, 0x7f7f7f, 0xbcbd22, 0x17becf};
constexpr int kCellWidth = 450;
constexpr int kCellHeight = 250;
constexpr int kKeysAbreast = 5;
constexpr int kKeyHeight = 22;

struct Axis {
  Quantity quantity;
  std::string title;
  double low = INFINITY;
  double high = -INFINITY;

  void include(double value) {
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  void widen_to(double span) {
    const double middle = std::isfinite(low) ? (low + high) / 2 : 0;
    span = span > 0 ? span : 1;
    include(middle - span / 2);
    include(middle + span / 2);
  }
  [[nodiscard]] double span() const { return std::max(high - low, 0.0); }
  [[nodiscard]] double share(double value) const { return (value - low) / (high - low); }

  /// Calls `tick(share, text)` at multiples of 1, 2 or 5 times a power of ten.
  void each_tick(const auto& tick) const {
    const double power = std::pow(10, std::floor(std::log10(span() / 7)));
    double step = 10 * power;
    for (const double factor : {5, 2, 1})
      step = span() / (factor * power) <= 7 ? factor * power : step;
    const auto last = static_cast<std::int64_t>(std::floor(high / step));
    for (auto i = static_cast<std::int64_t>(std::ceil(low / step)); i <= last; ++i) {
      const double value = static_cast<double>(i) * step;
      tick(share(value), fmt::format("{:.7g}", value));
    }
  }
};

struct Panel {
  Axis across;
  Axis up;
  cv::Rect2d area{};

  [[nodiscard]] cv::Point2d at(double x_share, double y_share) const {
    return {area.x + x_share * area.width, area.br().y - y_share * area.height};
  }

  void draw_axes(Figure& figure) const {
    constexpr Figure::Colour kGrid = 0xdddddd;
    across.each_tick([&](double share, const std::string& text) {
      figure.lines.push_back({{at(share, 0), at(share, 1)}, kGrid, 0.6});
      figure.texts.push_back({text, at(share, 0) + cv::Point2d{0, 16}});
    });
    up.each_tick([&](double share, const std::string& text) {
      figure.lines.push_back({{at(0, share), at(1, share)}, kGrid, 0.6});
      figure.texts.push_back({text, at(0, share) + cv::Point2d{-6, 4}, Anchor::end});
    });
    figure.lines.push_back({{at(0, 0), at(1, 0), at(1, 1), at(0, 1), at(0, 0)}, 0x333333, 0.8});
    figure.texts.push_back({across.title, at(0.5, 0) + cv::Point2d{0, 36}, Anchor::middle, 14});
    figure.texts.push_back({up.title, at(0, 0.5) - cv::Point2d{58, 0}, Anchor::middle, 14, true});
  }

  void draw_curve(std::span<const Measure> rows, Figure::Colour colour, Figure& figure) const {
    bool goes_on = false;
    for (const Measure& row : rows) {
      const cv::Point2d place = at(across.share(row.*across.quantity), up.share(row.*up.quantity));
      const bool is_known = !std::isnan(place.x + place.y);
      if (is_known && !goes_on) figure.lines.push_back({{place, place}, colour, 1.6});
      if (is_known && cv::norm(place - figure.lines.back().points.back()) > 0.25)
        figure.lines.back().points.push_back(place);
      goes_on = is_known;
    }
  }
};

/// In reading order.
std::vector<Panel> panels_in(const std::string& unit) {
  const auto axis = [&](Quantity quantity, std::string_view name, std::string_view per) {
    return Axis{quantity, fmt::format("{} ({}{})", name, unit, per)};
  };
  const Axis time{&Measure::time, "time (s)"};
  const Axis x = axis(&Measure::x, "x", "");
  const Axis y = axis(&Measure::y, "y", "");
  return {{time, x},
          {time, y},
          {time, axis(&Measure::vx, "x velocity", "/s")},
          {time, axis(&Measure::vy, "y velocity", "/s")},
          {time, axis(&Measure::ax, "x acceleration", "/s²")},
          {time, axis(&Measure::ay, "y acceleration", "/s²")},
          {time, axis(&Measure::speed, "speed", "/s")},
          {x, y}};
}

/// Each x shares its scale with its y, and rates show their zero, so that noise looks as small as
/// it is. The path keeps its shape.
void fit_scales(std::vector<Panel>& panels) {
  constexpr double kRoom = 1.1;
  for (std::size_t i = 2; i < 7; ++i) panels[i].up.include(0);
  for (std::size_t i = 0; i < 7; ++i) {
    panels[i].across.widen_to(panels[i].across.span());
    if (i % 2 == 1) continue;
    const double span = kRoom * std::max(panels[i].up.span(), i < 6 ? panels[i + 1].up.span() : 0);
    panels[i].up.widen_to(span);
    if (i < 6) panels[i + 1].up.widen_to(span);
  }
  auto& [across, up, area] = panels.back();
  const double scale = kRoom * std::max(across.span() / area.width, up.span() / area.height);
  across.widen_to(scale * area.width);
  up.widen_to(scale * area.height);
}

}  // namespace

void Plot::add(const Measure& row) {
  const std::pair key{row.kind, row.id};
  if (series_.size() == kMostSeries && !series_.contains(key)) return;
  std::vector<Measure>& rows = series_[key];
  // A live source may drop a frame or two.
  constexpr int kLongestStep = 3;
  if (!rows.empty() && row.frame - rows.back().frame > kLongestStep)
    rows.push_back({.time = NAN,
                    .x = NAN,
                    .y = NAN,
                    .vx = NAN,
                    .vy = NAN,
                    .ax = NAN,
                    .ay = NAN,
                    .speed = NAN});
  rows.push_back(row);
}

Figure Plot::figure(const Label& label) const {
  const int top =
      10 + kKeyHeight * ((static_cast<int>(series_.size()) + kKeysAbreast - 1) / kKeysAbreast);
  Figure figure{{2 * kCellWidth, top + 4 * kCellHeight}};
  std::vector<Panel> panels = panels_in(unit_);
  for (int i = 0; Panel & panel : panels) {
    const cv::Point cell{i % 2 * kCellWidth, top + i / 2 * kCellHeight};
    ++i;
    panel.area = cv::Rect{cell.x + 80, cell.y + 8, kCellWidth - 100, kCellHeight - 58};
    for (const auto& [key, rows] : series_) {
      for (const Measure& row : rows) {
        for (Axis* axis : {&panel.across, &panel.up}) axis->include(row.*axis->quantity);
      }
    }
  }
  fit_scales(panels);
  for (const Panel& panel : panels) panel.draw_axes(figure);
  for (int i = 0; const auto& [key, rows] : series_) {
    for (const Panel& panel : panels) panel.draw_curve(rows, kColours[i], figure);
    const cv::Point2d start =
        cv::Point{80 + i % kKeysAbreast * 160, 18 + i / kKeysAbreast * kKeyHeight};
    figure.lines.push_back({{start, start + cv::Point2d{22, 0}}, kColours[i++], 2.4});
    figure.texts.push_back(
        {label(key.first, key.second), start + cv::Point2d{28, 5}, Anchor::start, 14});
  }
  return figure;
}

}  // namespace flowtrack
