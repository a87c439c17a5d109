#include "formats/headings.hpp"

#include <array>

#include "core/text.hpp"

namespace flowtrack {
namespace {

bool is_among(std::string_view word, std::string_view words) {
  return !word.empty() && std::ranges::count(split(words, ' '), word) > 0;
}

/// "# Frame No. (from 0)" is "frameno".
std::string letters_and_digits(std::string_view heading) {
  std::string name = lower_case(heading.substr(0, heading.find_first_of("([")));
  std::erase_if(name, [](char c) { return !is_letter(c) && !is_digit(c); });
  return name;
}

/// Whether `name` is `noun`, alone or with a word for its number.
bool counts(std::string_view name, std::string_view noun) {
  constexpr std::string_view kNumber = "n no nr num number id idx index";
  return name == noun || (name.starts_with(noun) && is_among(name.substr(noun.size()), kNumber));
}

bool is_coordinate(std::string_view name, char axis) {
  if (name.size() < 2 || (name.front() != axis && name.back() != axis)) return false;
  constexpr std::string_view kWords =
      "position pos location coord coordinate centroid center centre px pix pixel pixels";
  return (name.front() == axis && is_among(name.substr(1), kWords)) ||
         (name.back() == axis && is_among(name.substr(0, name.size() - 1), kWords));
}

bool may_tell_when(std::string_view name) {
  constexpr std::array kParts{"frame", "slice", "time", "second", "zeit", "tiempo", "temps"};
  constexpr std::array kNouns{"f",       "fr",   "frm",   "image", "img",
                              "picture", "page", "plane", "bild",  "step"};
  return std::ranges::any_of(
             kParts, [&](const char* part) { return name.find(part) != std::string_view::npos; }) ||
         std::ranges::any_of(kNouns, [&](const char* noun) { return counts(name, noun); }) ||
         is_among(name, "t ts tms tsec s sec secs ms msec pts z start") || is_coordinate(name, 't');
}

}  // namespace

Meaning meaning_of(std::string_view heading) {
  const std::string name = letters_and_digits(heading);
  for (const auto& [axis, column] : {std::pair{'x', Column::x}, {'y', Column::y}}) {
    if (name == std::string{axis})
      return {column, is_letter(trim(heading, "# ")[0]) ? 0 : 3};  // not Δx
    if (is_coordinate(name, axis)) return {column, 1};
    if (name == std::string{axis, 'm'}) return {column, 2};  // Fiji's centre of mass
  }
  if (counts(name, "frame") || name == "frames") return {Column::frame, name == "frame" ? 0 : 1};
  if (counts(name, "slice")) return {Column::slice};
  if (name == "id") return {Column::id};
  if (counts(name, "track") || name == "tid") return {Column::track, name == "track" ? 1 : 0};
  if (name == "name") return {Column::name};
  if (is_among(name, "visible visibility")) return {Column::visible};
  if (is_among(name, "occluded hidden")) return {Column::hidden};
  return {may_tell_when(name) ? Column::moment : Column::other};
}

std::string unit_in(std::string_view heading) {
  const auto start = heading.find_first_of("([");
  return start == std::string_view::npos ? "" : lower_case(trim(heading.substr(start), "()[] "));
}

bool is_pixel_unit(std::string_view unit) { return is_among(unit, "px pix pixel pixels"); }

bool is_length_unit(std::string_view unit) {
  return is_among(unit,
                  "m cm mm um µm μm \xB5m nm micron microns micrometer meter meters metre metres "
                  "in inch inches ft %");
}

}  // namespace flowtrack
