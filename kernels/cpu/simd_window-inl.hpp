// Lucas-Kanade's Window on 16-bit vectors. Included once for each target.

/// Works down one vector-wide strip of the window at a time.
class SimdWindow {
 public:
  SimdWindow() {}  // NOLINT: `take` fills all that is read, and zeroing would cost as much

  Template take(const Plane& plane, int left, int top, Rect valid) {
    return take_template<false>(plane, left, top, valid, {});
  }

  Template take(const Plane& plane, int left, int top, Rect valid, Phase phase) {
    return take_template<true>(plane, left, top, valid, phase);
  }

  [[nodiscard]] Cell correlate(const Plane& plane, int left, int top) const {
    const auto [upper_left, lower_left] = correlate_column(plane, left, top);
    const auto [upper_right, lower_right] = correlate_column(plane, left + 1, top);
    return {upper_left, upper_right, lower_left, lower_right};
  }

 private:
  static constexpr hn::ScalableTag<std::int16_t> kShorts{};
  static constexpr hn::ScalableTag<std::int32_t> kInts{};
  static constexpr int kWidth = HWY_LANES(std::int16_t);
  static constexpr int kStride = kMaxWindow + 1;
  using Shorts = hn::Vec<hn::ScalableTag<std::int16_t>>;
  using Rows = std::array<std::int16_t, std::size_t{kMaxWindow} * kStride>;

  struct DotProduct {
    hn::Vec<hn::ScalableTag<std::int32_t>> first;
    hn::Vec<hn::ScalableTag<std::int32_t>> second;

    DotProduct() : first{hn::Zero(kInts)}, second{hn::Zero(kInts)} {}
    void add(Shorts a, Shorts b) {
      first = hn::ReorderWidenMulAccumulate(kInts, a, b, first, second);
    }
    [[nodiscard]] int total() const { return hn::GetLane(hn::SumOfLanes(kInts, first + second)); }
  };

  struct Correlator {
    DotProduct jx, jy;

    Correlator() {}  // NOLINT(modernize-use-equals-default): that would lack the target
    void add(Shorts pixels, Shorts gx, Shorts gy) {
      jx.add(pixels, gx);
      jy.add(pixels, gy);
    }
    [[nodiscard]] Correlation total() const { return {jx.total(), jy.total()}; }
  };

  static Shorts all(int value) { return hn::Set(kShorts, static_cast<std::int16_t>(value)); }

  static Shorts pixels_at(const std::uint8_t* pixels) {
    return hn::PromoteTo(
        kShorts, hn::LoadU(hn::Rebind<std::uint8_t, hn::ScalableTag<std::int16_t>>{}, pixels));
  }

  /// One in the strip's valid columns, zero elsewhere.
  [[nodiscard]] Shorts ones_in(int strip) const {
    const Shorts column = hn::Iota(kShorts, static_cast<std::int16_t>(strip));
    return hn::IfThenElseZero(hn::And(column > all(valid_.left - 1), column < all(valid_.right)),
                              all(1));
  }

  /// Sobel's two horizontal filters on one row.
  struct RowFilters {
    Shorts difference;
    Shorts smoothed;
  };

  template <bool Between>
  static RowFilters filter_row(const std::uint8_t* pixels, Phase phase) {
    Shorts left = pixels_at(pixels - 1);
    Shorts middle = pixels_at(pixels);
    Shorts right = pixels_at(pixels + 1);
    if constexpr (Between) {
      const Shorts near = all(Phase::kSteps - phase.x);
      const Shorts far = all(phase.x);
      left = left * near + middle * far;
      middle = middle * near + right * far;
      right = right * near + pixels_at(pixels + 2) * far;
    }
    return {right - left, left + middle + middle + right};
  }

  /// Phase::round of a vertical blend, which needs 19 bits; so its last four go separately.
  static Shorts blend(Shorts upper, Shorts lower, int phase) {
    const Shorts near = all(Phase::kSteps - phase);
    const Shorts far = all(phase);
    const Shorts high = hn::ShiftRight<4>(upper) * near + hn::ShiftRight<4>(lower) * far;
    const Shorts low = hn::And(upper, all(15)) * near + hn::And(lower, all(15)) * far;
    return hn::ShiftRight<4>(high + hn::ShiftRight<4>(low + all(128)));
  }

  template <bool Between>
  Template take_template(const Plane& plane, int left, int top, Rect valid, Phase phase) {
    valid_ = valid;
    DotProduct xx, xy, yy;  // NOLINT(readability-isolate-declaration)
    Correlator own;
    for (int strip = 0; strip < valid.right; strip += kWidth) {
      const Shorts ones = ones_in(strip);
      const std::uint8_t* pixels = plane.at(left + strip, top + valid.top);
      RowFilters above = filter_row<Between>(pixels - plane.stride, phase);
      RowFilters here = filter_row<Between>(pixels, phase);
      RowFilters below = filter_row<Between>(pixels + plane.stride, phase);
      for (int row = valid.top; row < valid.bottom; ++row, pixels += plane.stride) {
        const RowFilters next = filter_row<Between>(pixels + 2 * plane.stride, phase);
        Shorts gx = above.difference + here.difference + here.difference + below.difference;
        Shorts gy = below.smoothed - above.smoothed;
        if constexpr (Between) {
          gx = blend(gx, here.difference + below.difference + below.difference + next.difference,
                     phase.y);
          gy = blend(gy, next.smoothed - here.smoothed, phase.y);
        }
        gx = gx * ones;
        gy = gy * ones;
        hn::Store(gx, kShorts, &gx_[row * kStride + strip]);
        hn::Store(gy, kShorts, &gy_[row * kStride + strip]);
        xx.add(gx, gx);
        xy.add(gx, gy);
        yy.add(gy, gy);
        if constexpr (!Between) own.add(pixels_at(pixels), gx, gy);
        above = here;
        here = below;
        below = next;
      }
    }
    return {xx.total(), xy.total(), yy.total(),
            Between ? correlate(plane, left, top) : Cell{own.total()}};
  }

  /// At (left, top) and one pixel down, which share their loads.
  [[nodiscard]] std::array<Correlation, 2> correlate_column(const Plane& plane, int left,
                                                            int top) const {
    Correlator upper;
    Correlator lower;
    for (int strip = 0; strip < valid_.right; strip += kWidth) {
      const std::uint8_t* pixels = plane.at(left + strip, top + valid_.top);
      Shorts here = pixels_at(pixels);
      for (int row = valid_.top; row < valid_.bottom; ++row) {
        pixels += plane.stride;
        const Shorts below = pixels_at(pixels);
        const Shorts gx = hn::Load(kShorts, &gx_[row * kStride + strip]);
        const Shorts gy = hn::Load(kShorts, &gy_[row * kStride + strip]);
        upper.add(here, gx, gy);
        lower.add(below, gx, gy);
        here = below;
      }
    }
    return {upper.total(), lower.total()};
  }

  Rect valid_;
  alignas(64) Rows gx_;
  alignas(64) Rows gy_;
};
