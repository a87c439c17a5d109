#include "core/renames.hpp"

#include "core/output_file.hpp"

namespace flowtrack {

namespace fs = std::filesystem;

Renames::~Renames() {
  std::error_code beyond_help;
  for (; !changes_.empty(); changes_.pop_back()) {
    const Change& change = changes_.back();
    if (change.from.empty()) {
      fs::remove(change.to, beyond_help);
    } else {
      fs::rename(change.to, change.from, beyond_help);
    }
  }
}

void Renames::rename(const fs::path& from, const fs::path& to) {
  if (fs::is_regular_file(to)) remove(to);
  fs::rename(from, to);
  changes_.push_back({from, to});
}

void Renames::remove(const fs::path& file) {
  const fs::path aside = file.parent_path() / hidden_name(std::to_string(changes_.size()));
  fs::rename(file, aside);
  changes_.push_back({file, aside, true});
}

void Renames::make_folder(const fs::path& folder) {
  if (fs::create_directory(folder)) changes_.push_back({{}, folder});
}

void Renames::confirm() {
  std::error_code stays_hidden;
  for (const Change& change : std::exchange(changes_, {})) {
    if (change.removal) fs::remove(change.to, stays_hidden);
  }
}

}  // namespace flowtrack
