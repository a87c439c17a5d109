#pragma once

#include <vector>

#include <array>
#include "core/scratch_file.hpp"

namespace flowtrack {

/// Lists of rows in a temporary file, of which the last comes back first.
class RowStack {
 public:
  explicit RowStack(std::string purpose)
      : file_{std::filesystem::temp_directory_path(), std::move(purpose)} {}

  template <class Row>
  void push(const std::vector<Row>& rows) {
    const std::array count{rows.size()};
    for (const auto bytes :
         {std::as_bytes(std::span{rows}), std::as_bytes(std::span{count.data(), 1})}) {
      file_.write(top_, bytes);
      top_ += bytes.size();
    }
  }

  template <class Row>
  std::vector<Row> pop() {
    std::size_t count = 0;
    take(std::as_writable_bytes(std::span{&count, 1}));
    std::vector<Row> rows(count);
    take(std::as_writable_bytes(std::span{rows}));
    return rows;
  }

  [[nodiscard]] bool empty() const { return top_ == 0; }

 private:
  void take(std::span<std::byte> bytes) { file_.read(top_ -= bytes.size(), bytes); }

  ScratchFile file_;
  std::uint64_t top_ = 0;
};

}  // namespace flowtrack
