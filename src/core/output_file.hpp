#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <utility>

#include "core/descriptor.hpp"
#include "core/renames.hpp"
#include "flowtrack/error.hpp"

namespace flowtrack {

/// It keeps the name, so that Python can word the way out in its own terms.
struct OutputExists : Error {
  explicit OutputExists(const std::string& output)
      : Error{output + " exists; pass --overwrite to replace it"}, name{output} {}

  std::string name;
};

/// A file that appears under its name whole or not at all.
///
/// A regular file is written under a temporary name beside it, and renamed by `commit`. Pipes,
/// devices and "-" (standard output) are written directly.
class OutputFile {
 public:
  /// A `visible` temporary file is NAME.partial-XXXXXX.EXT, for people to find after a crash; any
  /// other is hidden. Throws if the file exists and may not be overwritten, or cannot be made.
  OutputFile(const std::filesystem::path& name, bool overwrite, bool visible = false);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Removes the temporary file, unless it was committed or kept.
  ~OutputFile();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_regular() const { return !temporary_.empty(); }
  [[nodiscard]] const std::filesystem::path& working_path() const { return temporary_; }
  [[nodiscard]] int descriptor() const { return file_.get(); }

  /// Unbuffered.
  void write(std::string_view bytes);
  /// Returns 0 or an errno.
  int try_write(std::string_view bytes);

  /// The last moment at which writing can fail. Close every output before committing any.
  void close();
  void commit();
  /// As one of several outputs. If that is taken back, the file is temporary again.
  void commit(Renames& renames);
  /// Leaves what has been written under its temporary name, and returns that.
  std::filesystem::path keep() { return std::exchange(temporary_, {}); }

 private:
  void make_temporary(bool visible);
  /// Returns false if there is nothing to rename.
  bool prepare_to_rename();

  std::string name_;
  bool overwrite_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  Descriptor file_;
};

/// By any path or link.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Whether `name` is, or would be made, a regular file.
bool is_regular_output(const std::filesystem::path& name);

/// A fresh name for a hidden temporary file or folder. Its writer holds a lock on it.
std::string hidden_name(std::string_view stem);
/// Whether `file` is one of those, and its writer is gone.
bool is_abandoned_output(const std::filesystem::path& file);

/// Throws if an output is one of the inputs, or another output, by any path or link.
void check_outputs_are_distinct(std::span<const std::filesystem::path> outputs,
                                std::span<const std::filesystem::path> inputs);

}  // namespace flowtrack
