#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "core/descriptor.hpp"

namespace flowtrack {

/// A nameless file, for what would otherwise make memory grow with the video.
class ScratchFile {
 public:
  /// If it fails, it is `purpose` that cannot be written.
  ScratchFile(const std::filesystem::path& folder, std::string purpose);

  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  /// Those bytes must have been written.
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

 private:
  void require(bool success) const;

  std::string purpose_;
  Descriptor file_;
};

}  // namespace flowtrack
