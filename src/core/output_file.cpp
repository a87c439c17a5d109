#include "core/output_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdio>
#include <random>

#include "core/fail.hpp"

namespace flowtrack {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHiddenSuffix = ".flowtrack-partial";

/// Through any links, also those whose target does not exist yet.
fs::path resolve(fs::path path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  for (int links = 0; links < kMaxLinks && fs::is_symlink(path, error); ++links) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : resolved;
}

std::string random_tag() { return fmt::format("{:06x}", std::random_device{}() & 0xFFFFFF); }

bool is_standard_output(const fs::path& name) { return name == "-" || name == "/dev/stdout"; }

}  // namespace

OutputFile::OutputFile(const fs::path& name, bool overwrite, bool visible)
    : name_{name.string()}, overwrite_{overwrite} {
  if (is_regular_output(name)) {
    target_ = resolve(name);
    if (access(target_.c_str(), F_OK) == 0 && !overwrite) throw OutputExists{name_};
    // Renaming would get round a file's own protection.
    if (access(target_.c_str(), W_OK) == 0 || errno == ENOENT) make_temporary(visible);
  } else {
    file_ = Descriptor{is_standard_output(name) ? dup(STDOUT_FILENO)
                                                : open(name.c_str(), O_WRONLY | O_CLOEXEC)};
  }
  if (!file_) fail("cannot write {}: {}", name_, errno_text());
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::make_temporary(bool visible) {
  constexpr std::size_t kLongestStem = 200;  // of a file name's 255 bytes
  const std::string stem = target_.stem().string().substr(0, kLongestStem);
  const fs::path path =
      target_.parent_path() /
      (visible ? fmt::format("{}.partial-{}{}", stem, random_tag(), target_.extension().string())
               : hidden_name(stem));
  // A file that is replaced stays as private as it was.
  struct stat old {};
  const mode_t mode = stat(target_.c_str(), &old) == 0 ? old.st_mode & 0777 : 0666;
  file_ = Descriptor{open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode)};
  if (!file_) return;
  temporary_ = path;
  flock(file_.get(), LOCK_EX | LOCK_NB);  // see is_abandoned_output
}

void OutputFile::write(std::string_view bytes) {
  if (const int error = try_write(bytes); error != 0)
    fail("cannot write {}: {}", name_, errno_text(error));
}

int OutputFile::try_write(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = ::write(file_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return errno;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return 0;
}

void OutputFile::close() {
  if (!file_.close()) fail("cannot write {}: {}", name_, errno_text());
}

bool OutputFile::prepare_to_rename() {
  close();
  if (is_regular() && !overwrite_ && access(target_.c_str(), F_OK) == 0) throw OutputExists{name_};
  return is_regular();
}

void OutputFile::commit() {
  if (!prepare_to_rename()) return;
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0)
    fail("cannot write {}: {}", name_, errno_text());
  temporary_.clear();
}

void OutputFile::commit(Renames& renames) {
  if (!prepare_to_rename()) return;
  try {
    renames.rename(temporary_, target_);
  } catch (const fs::filesystem_error& error) {
    fail("cannot write {}: {}", name_, error.code().message());
  }
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

bool is_regular_output(const fs::path& name) {
  std::error_code missing;
  const fs::file_status status = fs::status(name, missing);
  return !is_standard_output(name) && (!fs::exists(status) || fs::is_regular_file(status));
}

std::string hidden_name(std::string_view stem) {
  return fmt::format(".{}.{}{}", stem, random_tag(), kHiddenSuffix);
}

bool is_abandoned_output(const fs::path& file) {
  if (!file.native().ends_with(kHiddenSuffix)) return false;
  const Descriptor opened{open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  return opened && (flock(opened.get(), LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK);
}

void check_outputs_are_distinct(std::span<const fs::path> outputs,
                                std::span<const fs::path> inputs) {
  const auto real = [](const fs::path& name) {
    return is_standard_output(name) ? fs::path{"/dev/stdout"} : name;
  };
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const fs::path output = real(outputs[i]);
    if (output == "/dev/null") continue;
    for (const fs::path& input : inputs) {
      if (is_same_file(output, input))
        fail("{} is the input {}; name another output", outputs[i].string(), input.string());
    }
    for (const fs::path& other : outputs.first(i)) {
      if (resolve(output) == resolve(real(other)) || is_same_file(output, real(other))) {
        fail<UsageError>("{} is named for two outputs", outputs[i].string());
      }
    }
  }
}

}  // namespace flowtrack
