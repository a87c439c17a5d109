#pragma once

#include "core/ordered_work.hpp"
#include "media/filter_graph.hpp"
#include "media/sources/source.hpp"

namespace flowtrack::media {

/// Makes frames planar, of the first one's size and colour coding and, if colour is wanted, 4:2:0.
/// Samples of up to 8 bits become bytes, and deeper ones words. Luma that needs no change gets
/// none.
class Normaliser {
 public:
  /// Completes `description` with what the first frame tells. With `looks_ahead`, frames that need
  /// converting are converted side by side.
  Normaliser(const AVFrame& first, Description& description, const InputOptions& options,
             bool looks_ahead);

  /// Whether it should get another frame before the next is pulled.
  [[nodiscard]] bool has_room() const { return work_.empty() || (converts_ && !work_.full()); }
  void push(Decoded decoded);
  /// A null frame if it has none.
  Decoded pull() { return work_.empty() ? Decoded{} : work_.pop(); }

  /// All but the planes; of the upright 8-bit picture.
  [[nodiscard]] const Frame& shape() const { return shape_; }
  [[nodiscard]] int bits() const { return bits_; }
  [[nodiscard]] bool is_gray() const { return gray_; }

 private:
  struct Converter {
    std::string filters;
    std::optional<FilterGraph> graph;
  };

  [[nodiscard]] std::string filters_for(const AVFrame& frame) const;
  FramePtr convert(FramePtr frame, const std::string& filters, Converter& converter) const;

  const Description& description_;
  const InputOptions& options_;
  Frame shape_;
  int bits_;
  bool gray_;
  bool converts_ = false;              ///< the last frame needed it
  std::vector<Converter> converters_;  ///< by worker
  OrderedWork<Decoded> work_{static_cast<int>(converters_.size())};
};

}  // namespace flowtrack::media
