#include "core/output_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <vector>

#include "core/fail.hpp"
#include "core/output_file.hpp"
#include "core/text.hpp"

namespace flowtrack {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code missing;
  return {fs::directory_iterator{folder, missing}, {}};
}

}  // namespace

OutputFolder::OutputFolder(fs::path folder, std::string extension, bool overwrite,
                           std::span<const fs::path> inputs)
    : folder_{std::move(folder)}, extension_{std::move(extension)} {
  std::error_code error;
  const bool exists = fs::exists(folder_, error);
  if (exists && !fs::is_directory(folder_))
    fail("cannot write {}: it is not a folder", folder_.string());
  for (const fs::path& input : inputs) {
    const fs::path real = fs::weakly_canonical(input, error);
    if (is_ours(real) && fs::equivalent(real.parent_path(), folder_, error)) {
      fail("{} holds the input {}; name another folder", folder_.string(), input.string());
    }
  }
  if (!overwrite && std::ranges::any_of(entries_of(folder_),
                                        [&](const fs::path& file) { return is_ours(file); })) {
    fail("{} already holds {} files; pass --overwrite to replace them", folder_.string(),
         extension_);
  }
  const fs::path home = exists ? folder_ : (folder_ / "").parent_path().parent_path();
  temporary_ = home / hidden_name("frames");
  if (!fs::create_directory(temporary_, error))
    fail("cannot write {}: {}", folder_.string(), error.message());
  lock_ = Descriptor{open(temporary_.c_str(), O_RDONLY | O_CLOEXEC)};
  flock(lock_.get(), LOCK_EX | LOCK_NB);
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  fs::remove_all(temporary_, ignored);
}

bool OutputFolder::is_ours(const fs::path& file) const {
  const std::string stem = file.stem().string();
  return file.extension() == extension_ && stem.size() >= 6 && std::ranges::all_of(stem, is_digit);
}

void OutputFolder::write(std::int64_t number, std::span<const std::string_view> parts) const {
  const std::string name = fmt::format("{:06}{}", number, extension_);
  OutputFile file{temporary_ / name, false};
  for (const std::string_view part : parts) {
    if (const int error = file.try_write(part); error != 0)
      fail("cannot write {}: {}", (folder_ / name).string(), errno_text(error));
  }
  file.commit();
}

void OutputFolder::commit(Renames& renames) {
  try {
    renames.make_folder(folder_);
    // What a longer run left would pass for the end of this one.
    for (const fs::path& old : entries_of(folder_)) {
      if (is_ours(old)) renames.remove(old);
    }
    for (const fs::path& file : std::vector<fs::path>{fs::directory_iterator{temporary_}, {}})
      renames.rename(file, folder_ / file.filename());
  } catch (const fs::filesystem_error& error) {
    fail("cannot write {}: {}", folder_.string(), error.code().message());
  }
}

}  // namespace flowtrack
