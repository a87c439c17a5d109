#include "media/image_order.hpp"

#include <set>

#include "core/text.hpp"

namespace flowtrack::media {
namespace {

namespace fs = std::filesystem;

struct Number {
  std::string before;  ///< the text since the number before
  std::string whole;
  std::string fraction;
  int place = 0;  ///< in the name, which numbers that are joined by a point or comma share
};

struct Name {
  std::vector<Number> numbers;
  std::string end;
};

/// Digits with one point or comma in them are a decimal, unless their place is among `counters`.
/// 2024.1.9 is three numbers.
Name parse(std::string_view stem, const std::set<int>& counters = {}) {
  Name name;
  int place = 0;
  for (std::size_t start = 0; (start = stem.find_first_of(kDigits)) != std::string_view::npos;) {
    const std::string_view before = stem.substr(0, start);
    stem.remove_prefix(start);
    const std::string_view run = trim(stem.substr(0, stem.find_first_not_of("0123456789.,")), ".,");
    const auto mark = run.find_first_of(".,");
    const bool follows_a_mark = !name.numbers.empty() && (before == "." || before == ",");
    place += follows_a_mark ? 0 : 1;
    const bool is_decimal = !counters.contains(place) && !follows_a_mark &&
                            mark != std::string_view::npos && mark == run.find_last_of(".,");
    name.numbers.push_back({std::string{before}, std::string{run.substr(0, mark)},
                            std::string{is_decimal ? run.substr(mark + 1) : ""}, place});
    stem.remove_prefix(is_decimal ? run.size() : name.numbers.back().whole.size());
  }
  name.end = stem;
  return name;
}

/// Decimals of varying length never end in a needless 0, so take1.9 and take1.10 count up.
std::set<int> places_of_counters(const std::vector<fs::path>& files) {
  std::set<int> places;
  for (const fs::path& file : files) {
    for (const Number& number : parse(file.stem().native()).numbers) {
      if (number.fraction.size() > 1 && number.fraction.ends_with('0')) places.insert(number.place);
    }
  }
  return places;
}

/// Text whose order is that of the numbers. A dash is a minus if other names do without it.
std::string sort_key(const Name& name, const std::set<std::string>& lead_ins) {
  constexpr std::size_t kWidth = 24;
  std::string key;
  std::string lead_in;
  for (const auto& [before, whole, fraction, place] : name.numbers) {
    lead_in += before;
    std::string digits(kWidth - std::min(whole.size(), kWidth), '0');
    digits.append(whole).append(fraction);
    digits.resize(std::max(digits.size(), 2 * kWidth), '0');
    if (before.ends_with('-') && lead_ins.contains(lead_in.substr(0, lead_in.size() - 1))) {
      for (char& digit : digits) digit = static_cast<char>('9' - digit + '0');
    }
    key += before + digits;
    lead_in += '0';
  }
  return key + name.end;
}

std::string shape_of(const fs::path& file) {
  const Name name = parse(file.stem().native());
  std::string shape;
  for (const Number& number : name.numbers) shape.append(trim(number.before, "-")) += '#';
  return shape + name.end;
}

bool has_number(const fs::path& file) {
  return std::ranges::any_of(file.stem().native(), is_digit);
}

}  // namespace

bool natural_less(std::string_view a, std::string_view b) {
  const auto take_number = [](std::string_view& text) {
    std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
    text.remove_prefix(digits.size());
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    return std::pair{digits.size(), digits};
  };
  const bool literally = a < b;
  while (!a.empty() && !b.empty()) {
    if (is_digit(a[0]) && is_digit(b[0])) {
      if (const auto order = take_number(a) <=> take_number(b); std::is_neq(order))
        return std::is_lt(order);
    } else if (a[0] != b[0]) {
      return a < b;
    } else {
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.empty() && b.empty() ? literally : a.empty();
}

void sort_images(std::vector<fs::path>& files) {
  const std::set<int> counters = places_of_counters(files);
  std::vector<Name> names;
  std::set<std::string> lead_ins;
  for (const fs::path& file : files) {
    std::string lead_in;
    for (const Number& number : names.emplace_back(parse(file.stem().native(), counters)).numbers) {
      lead_ins.insert(lead_in += number.before);
      lead_in += '0';
    }
  }
  std::vector<std::pair<std::string, fs::path>> keyed;
  keyed.reserve(files.size());
  for (std::size_t i = 0; i < files.size(); ++i)
    keyed.emplace_back(sort_key(names[i], lead_ins), std::move(files[i]));
  std::ranges::sort(keyed);
  for (std::size_t i = 0; i < files.size(); ++i) files[i] = std::move(keyed[i].second);
}

std::vector<fs::path> take_strays(std::vector<fs::path>& files) {
  const auto numbered = std::ranges::find_if(files, has_number);
  if (2 * std::ranges::count_if(files, has_number) <= std::ssize(files)) return {};
  // A series may start with shot.png and go on with shot (1).png.
  const auto belongs = [series = numbered->stem().native()](const fs::path& file) {
    return has_number(file) || series.starts_with(file.stem().native());
  };
  const auto rest = std::stable_partition(files.begin(), files.end(), belongs);
  std::vector<fs::path> strays{rest, files.end()};
  files.erase(rest, files.end());
  return strays;
}

std::vector<fs::path> starts_of_series(const std::vector<fs::path>& files) {
  std::vector<fs::path> starts;
  std::set<std::string> shapes;
  for (const fs::path& file : files) {
    if (has_number(file) && shapes.insert(shape_of(file)).second) starts.push_back(file);
  }
  return 2 * starts.size() <= files.size() ? starts : std::vector<fs::path>{};
}

}  // namespace flowtrack::media
