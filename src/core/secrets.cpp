#include "core/secrets.hpp"

#include <utility>

#include "core/text.hpp"

namespace flowtrack {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kStars = "***";

/// Joined in this order, they are the URL.
struct UrlParts {
  std::string_view scheme;
  std::string_view login;
  std::string_view place;
  std::string_view query;
};

/// People don't escape their passwords, so any character may stand in one.
UrlParts split_url(std::string_view url) {
  const auto slashes = url.find(":/");
  const bool has_scheme = slashes < url.find_first_of("@?=");
  const auto start = has_scheme ? std::min(url.find_first_not_of('/', slashes + 1), url.size()) : 0;
  const std::string_view rest = url.substr(start);
  const auto login_end = rest.rfind('@') == kNowhere ? 0 : rest.rfind('@');
  // Either the password has a ? or the query an @, and only hiding all is safe for both.
  if (std::min(rest.find('?'), rest.find('=', rest.find('/'))) < login_end)
    return {url.substr(0, start), rest};
  const auto query_start = std::min(rest.find_first_of("?=", login_end), rest.size() - 1) + 1;
  return {url.substr(0, start), rest.substr(0, login_end),
          rest.substr(login_end, query_start - login_end), rest.substr(query_start)};
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (; !text.empty(); text.remove_prefix(1)) {
    unsigned char code = 0;
    const bool escape = text[0] == '%' && text.size() > 2 &&
                        std::from_chars(&text[1], &text[1] + 2, code, 16).ptr == &text[1] + 2;
    decoded += escape ? static_cast<char>(code) : text[0];
    text.remove_prefix(escape ? 2 : 0);
  }
  return decoded;
}

bool is_in_word(char c) { return is_letter(c) || is_digit(c) || (c & 0x80) != 0; }

/// Takes the letters and digits at the start of `text`, or else what stands before the next ones.
std::string_view take_run(std::string_view& text) {
  const auto end = std::ranges::find(text, !is_in_word(text[0]), is_in_word) - text.begin();
  return std::exchange(text, text.substr(end)).substr(0, end);
}

}  // namespace

bool looks_like_url(std::string_view text) {
  return text.find("://") != kNowhere || text.find('@', text.find(':')) != kNowhere ||
         text.find('=', text.find('?')) != kNowhere;
}

std::string without_secrets(std::string_view url) {
  const auto [scheme, login, place, query] = split_url(url);
  return std::string{scheme}
      .append(login.empty() ? "" : kStars)
      .append(place)
      .append(query.empty() ? "" : kStars);
}

std::string without_secrets_in_urls(std::string_view message) {
  std::string shown;
  while (!message.empty()) {
    const std::string_view word = message.substr(0, message.find(' ', 1));
    message.remove_prefix(word.size());
    const std::string hidden =
        word.find("://") != kNowhere ? without_secrets(word) : std::string{word};
    // What was hidden before keeps the punctuation after it.
    const bool was_hidden =
        word.starts_with(hidden) && trim(word.substr(hidden.size()), ":;,)'").empty();
    shown += was_hidden ? word : hidden;
  }
  return shown;
}

std::vector<std::string> secret_words(std::string_view url) {
  const UrlParts parts = split_url(url);
  std::string typed = std::string{parts.login} + ' ' + std::string{parts.query};
  typed += ' ' + percent_decoded(typed);
  std::vector<std::string> words;
  for (std::string_view rest = typed; !rest.empty();) {
    const std::string_view run = take_run(rest);
    if (is_in_word(run[0])) words.emplace_back(run);
  }
  return words;
}

std::string without_words(std::string_view message, const std::vector<std::string>& words) {
  std::string shown;
  while (!message.empty()) {
    const std::string_view run = take_run(message);
    shown += std::ranges::count(words, run) > 0 ? kStars : run;
  }
  return shown;
}

}  // namespace flowtrack
