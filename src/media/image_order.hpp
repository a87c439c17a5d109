// Which images of a folder are its frames, and in what order.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace flowtrack::media {

/// Orders runs of digits by their value, so that f9 comes before f10.
bool natural_less(std::string_view a, std::string_view b);

/// By the numbers in their names, with signs and decimals where the names as a whole show them.
void sort_images(std::vector<std::filesystem::path>& files);

/// Takes out, and returns, the few without a number among those that have one, such as a mask.
std::vector<std::filesystem::path> take_strays(std::vector<std::filesystem::path>& files);

/// The first file of each set of names that differ only in their numbers, if there are few sets.
std::vector<std::filesystem::path> starts_of_series(
    const std::vector<std::filesystem::path>& files);

}  // namespace flowtrack::media
