#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "core/descriptor.hpp"
#include "core/renames.hpp"

namespace flowtrack {

/// Files 000000.EXT, 000001.EXT, ... that appear in a folder together, in place of any earlier run
/// of them. Until `commit`, they are in a hidden folder.
class OutputFolder {
 public:
  /// Throws if there are such files and they may not be overwritten, or one is among `inputs`.
  OutputFolder(std::filesystem::path folder, std::string extension, bool overwrite,
               std::span<const std::filesystem::path> inputs);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  void write(std::int64_t number, std::span<const std::string_view> parts) const;
  void commit(Renames& renames);

 private:
  [[nodiscard]] bool is_ours(const std::filesystem::path& file) const;

  std::filesystem::path folder_;
  std::string extension_;
  std::filesystem::path temporary_;
  Descriptor lock_;
};

}  // namespace flowtrack
