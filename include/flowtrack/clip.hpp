// A video's frames by number and in any order, with the pixels and times that VideoReader gives.
//
//   flowtrack::Clip clip{"street.mp4"};
//   for (std::int64_t number = clip.size() - 1; number >= 0; --number) use(*clip.at(number));
//
// Only what a decoder makes up for a damaged frame may differ from one reading to the next.
// Frames are numbered by decoding them, so the first call that goes further than any before decodes
// all up to there. Going back seeks, where the file allows it. A Clip is used by one thread at a
// time.
#pragma once

#include <memory>
#include <string>

#include "flowtrack/error.hpp"
#include "flowtrack/frame.hpp"
#include "flowtrack/media_options.hpp"

namespace flowtrack {

class Clip {
 public:
  /// It keeps at most `memory_mib` of pixels, or one frame, besides two decoders and 40 bytes for
  /// each frame. Throws UsageError for an input that cannot be read twice, such as a camera or a
  /// pipe, and Error if there is no video to read.
  explicit Clip(const std::string& input, const ReadOptions& options = {}, int memory_mib = 512);
  Clip(Clip&&) noexcept;
  Clip& operator=(Clip&&) noexcept;
  ~Clip();

  /// Counts from 0 at `start`; null if there is no such frame. It lasts until the next call.
  const Frame* at(std::int64_t number);
  std::int64_t size();

  // As VideoReader's, of the frame last given.
  [[nodiscard]] const Frame& picture() const;
  [[nodiscard]] Origin origin() const;
  [[nodiscard]] bool damaged() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace flowtrack
