#pragma once

#include <deque>

#include "media/filter_graph.hpp"
#include "media/sources/source.hpp"

namespace flowtrack::media {

/// Makes frames progressive, upright, 4:2:0 and of the first one's size and colour coding. Samples
/// of up to 8 bits stay 8 bits and deeper ones become 16. Luma that needs no change gets none.
class Normaliser {
 public:
  /// Completes `description` with what the first frame tells.
  Normaliser(const AVFrame& first, Description& description, int threads);

  /// A null frame says that no more will come.
  void push(Decoded decoded);
  /// A null frame if none is ready.
  Decoded pull();

  /// All but the planes; of the 8-bit picture.
  [[nodiscard]] const Frame& shape() const { return shape_; }
  [[nodiscard]] int bits() const { return bits_; }
  [[nodiscard]] bool is_gray() const { return gray_; }

 private:
  [[nodiscard]] std::string filters_for(const AVFrame& frame);
  void drain();
  void close_graph();

  const Description& description_;
  int threads_;
  Frame shape_;
  int bits_;
  bool gray_;
  bool deinterlaces_ = false;
  std::string filters_;
  std::optional<FilterGraph> graph_;
  /// In order; those that are still in the graph have no frame.
  std::deque<Decoded> queue_;
};

}  // namespace flowtrack::media
