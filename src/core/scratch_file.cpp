#include "core/scratch_file.hpp"

#include <fcntl.h>

#include "core/fail.hpp"

namespace flowtrack {

ScratchFile::ScratchFile(const std::filesystem::path& folder, std::string purpose)
    : purpose_{std::move(purpose)} {
  std::string path = folder / ".flowtrack-XXXXXX";
  file_ = Descriptor{mkostemp(path.data(), O_CLOEXEC)};
  require(file_ && unlink(path.c_str()) == 0);
}

void ScratchFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const auto count =
        pwrite(file_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    require(count > 0);
    done += count;
  }
}

void ScratchFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const auto count =
        pread(file_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    require(count > 0);
    done += count;
  }
}

void ScratchFile::require(bool success) const {
  if (!success) fail("cannot write {}: {}", purpose_, errno_text());
}

}  // namespace flowtrack
