#pragma once

#include "media/levels.hpp"
#include "media/orientation.hpp"
#include "media/sources/source.hpp"

namespace flowtrack::media {

/// Makes normalised frames 8-bit, progressive and upright, with the same bytes on the host and on
/// the GPU that decoded them.
class Finisher {
 public:
  /// The description and the options must outlive it.
  Finisher(const Description& description, const InputOptions& options)
      : description_{description}, options_{options} {}

  /// Fills the pictures of `out`, which get the time and colour coding of `shape`.
  void finish(Decoded& decoded, const Frame& shape, InputFrame& out);

  std::optional<Levels> levels;  ///< for deep frames

 private:
  Workspace& workspace_for(bool on_gpu);
  void deinterlace(InputFrame& frame, bool top_field_first, Workspace& workspace);

  const Description& description_;
  const InputOptions& options_;
  std::unique_ptr<Device> cpu_;
  std::optional<Workspace> on_host_;
  std::optional<Workspace> on_gpu_;
  /// If the frame before had fields, as it was with them.
  std::pair<Picture, Picture> picture_and_luma_before_;
};

}  // namespace flowtrack::media
