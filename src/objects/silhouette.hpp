#pragma once

#include "device/arena.hpp"
#include "kernels/objects/look.hpp"
#include "objects/follower.hpp"
#include "objects/layers.hpp"

namespace flowtrack::objects {

/// Where a cut-out lies in the picture.
struct Window {
  k::Vec2 centre;
  k::Vec2 pixel{1, 1};  ///< the size of one of its own

  [[nodiscard]] k::Vec2 to_picture(k::Vec2 p) const { return centre + pixel * (p - kMiddle); }
  [[nodiscard]] k::Vec2 from_picture(k::Vec2 p) const { return kMiddle + (p - centre) / pixel; }
  [[nodiscard]] k::Box from_picture(const k::Box& box) const {
    return {from_picture(box.centre), box.size / pixel};
  }

  static constexpr k::Vec2 kMiddle{k::kCutOutMiddle, k::kCutOutMiddle};
};

/// A thing's mask, colours and look, on a device. All places are the picture's.
class Silhouette {
 public:
  struct Move {
    k::Box box;         ///< where the thing's flow takes it
    k::Vec2 ground;     ///< how far the background went
    float changed = 0;  ///< the share of the cut-out that is not what the flow says it was
  };
  struct Outline {
    k::Box bounds;
    float area = 0;  ///< in the picture's pixels
  };
  struct Match {
    k::Vec2 centre;
    float likeness = 0;
  };

  /// Of whatever stands out in `box`.
  Silhouette(Device& device, Stream& stream, const Shot& shot, const k::Box& box);

  /// Starts the mask afresh there, from the colours that it knows.
  void restart(const Shot& shot, const k::Box& box);
  /// Goes on to the next shot from `box`, expecting those steps, and queues the new mask.
  Move advance(const Shot& shot, const k::Box& box, k::Vec2 step, k::Vec2 ground_step);
  /// Of the newest mask. It waits for the stream.
  Outline outline();
  /// Queues the learning of colours and look from that mask, which has this box and area.
  void learn(const k::Box& box, float area, bool is_first = false);
  /// The place within three of its sizes of `box` that is most like its first or recent look.
  Match find(const Shot& shot, const k::Box& box, bool by_first_look, float nearness);

 private:
  static constexpr int kLevels = 4;

  struct View {
    Window window;
    k::CutOut pixels;
    k::Pyramid pyramid;
    k::Box picture;  ///< in its own pixels
  };

  void cut_out(const Shot& shot, const Window& window, View& view);
  k::Field<k::Vec2> flow_back(const std::array<k::Vec2, 2>& hints);
  void make_mask();
  [[nodiscard]] k::Field<float> odds(int which) const {
    return {odds_[which], k::kCutOutSide, k::kCutOutSide};
  }

  Stream& stream_;
  View now_;
  View before_;
  View around_;
  k::Vec2* flow_ = nullptr;
  std::array<k::Vec2*, 2> patches_{};
  std::array<float*, 2> odds_{};
  k::ColourBin* bins_ = nullptr;
  float* colour_odds_ = nullptr;
  k::Thumbnail* looks_ = nullptr;  ///< the recent one and the first
  Arena memory_;
  Readback<k::FlowSample> samples_;
  Readback<k::MaskSums> sums_;
  Readback<k::Key> match_;
};

}  // namespace flowtrack::objects
