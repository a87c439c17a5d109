// The points and objects that users give one by one, and what they are called.
#pragma once

#include <map>

#include <span>
#include "flowtrack/run_options.hpp"

namespace flowtrack {

/// Adds what follows `flag`, which is --point, --box or --quad: [NAME=]NUMBERS[@FRAME]. A name that
/// has come before makes it a correction. Throws UsageError.
void add_mark(RunOptions& options, std::string_view flag, const std::string& text);

/// A box from X, Y, W and H, or a quad from eight numbers.
AddedObject object_from(std::span<const float> numbers, std::int64_t frame, std::int64_t id,
                        const std::string& name);

/// By frame, then id. Throws UsageError for an object that no picture could hold.
std::vector<AddedObject> in_order(std::vector<AddedObject> objects);

/// Throws for an object that lies outside the picture, or is far larger.
void check_inside(const AddedObject& object, int width, int height);

/// How the user wrote it, for messages.
std::string where_given(const AddedObject& object);

class Names {
 public:
  explicit Names(const RunOptions& options);

  /// Empty if it has none.
  [[nodiscard]] std::string own(Subject kind, std::int64_t id) const;
  /// Its own, or "point 3".
  [[nodiscard]] std::string label(Subject kind, std::int64_t id) const;
  /// "point 3", or "point 3 (head)".
  [[nodiscard]] std::string in_full(Subject kind, std::int64_t id) const;

 private:
  std::map<std::pair<Subject, std::int64_t>, std::string> names_;
};

}  // namespace flowtrack
