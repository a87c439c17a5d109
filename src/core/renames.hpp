#pragma once

#include <filesystem>
#include <vector>

namespace flowtrack {

/// Changes to folders that are all taken back, unless they are confirmed. Each throws
/// std::filesystem::filesystem_error if it fails.
class Renames {
 public:
  Renames() = default;
  Renames(const Renames&) = delete;
  Renames& operator=(const Renames&) = delete;
  ~Renames();

  /// In place of any file of that name.
  void rename(const std::filesystem::path& from, const std::filesystem::path& to);
  void remove(const std::filesystem::path& file);
  void make_folder(const std::filesystem::path& folder);
  void confirm();

 private:
  struct Change {
    std::filesystem::path from;  ///< empty for a folder that was made
    std::filesystem::path to;
    bool removal = false;  ///< `to` is only a place to wait
  };

  std::vector<Change> changes_;
};

}  // namespace flowtrack
