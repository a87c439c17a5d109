// Keeping a URL's user information and query out of messages and files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace flowtrack {

/// Also true of one whose scheme was mistyped or left out, if it may hold a secret.
bool looks_like_url(std::string_view text);

/// All of `url` is one URL. Stars stand for its user information, and for all that follows a ? or
/// the = of a camera that takes its login in the path.
std::string without_secrets(std::string_view url);

/// The same for each URL in a message, where blanks end them.
std::string without_secrets_in_urls(std::string_view message);

/// The runs of letters and digits that `without_secrets` hides, as typed and percent-decoded.
std::vector<std::string> secret_words(std::string_view url);

/// Stars out each run of letters and digits that is among `words`.
std::string without_words(std::string_view message, const std::vector<std::string>& words);

}  // namespace flowtrack
