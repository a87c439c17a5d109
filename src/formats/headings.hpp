// What the headings of a table of positions mean, as Fiji, TrackMate and people write them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace flowtrack {

enum class Column : std::uint8_t {
  other,
  x,
  y,
  frame,   ///< counts from 0, but in Fiji's results
  slice,   ///< counts from 1
  moment,  ///< may tell when, but not as a frame's number
  id,
  track,  ///< a number or a name that the rows of one track share
  name,   ///< only to be shown
  visible,
  hidden,
};

struct Meaning {
  Column column = Column::other;
  int rank = 0;  ///< of several headings for one column, the lowest counts
};

Meaning meaning_of(std::string_view heading);

/// What stands in the brackets of "X (px)", in lower case. Empty if there are none.
std::string unit_in(std::string_view heading);
bool is_pixel_unit(std::string_view unit);
bool is_length_unit(std::string_view unit);

}  // namespace flowtrack
