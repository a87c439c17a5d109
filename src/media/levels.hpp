#pragma once

#include "media/level_range.hpp"

namespace flowtrack::media {

/// Takes deep frames down to 8 bits without losing what dim footage has.
///
/// For tracking, the range of luma that is in use is spread over all 8 bits. The picture gets the
/// same treatment only if it is a measurement, and not graded video whose darkness is meant.
class Levels {
 public:
  Levels(int source_bits, bool gray, bool graded, bool full_range);

  struct Narrowed {
    Picture picture;
    Picture luma;  ///< empty if the picture's own will do
    /// Where the stretch has just changed but the scene has not: the luma as it would have been.
    Picture luma_as_before;
  };

  /// `deep` has words where a Frame has bytes, with that many unused bits at their top. The results
  /// are queued in the workspace's stream.
  Narrowed narrow(const Frame& deep, int spare_bits, Workspace& workspace);

 private:
  using Span = LevelSpan;

  void adapt(const LevelRange& used);
  [[nodiscard]] float gain(Span span) const;

  int least_span_;
  bool gray_;
  bool stretches_picture_;
  bool started_ = false;
  Span levels_;   ///< black and white in 8 bits
  Span nominal_;  ///< and in 16
  Span window_;   ///< what becomes black and white now
};

}  // namespace flowtrack::media
