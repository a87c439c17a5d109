// The reference for lanes.hpp and for Lucas-Kanade's Window: plain loops, no tricks.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>

#include "kernels/common/lanes.hpp"
#include "kernels/points/lucas_kanade.hpp"

namespace flowtrack::kernels::cpu {

class ScalarWindow {
 public:
  Template take(const Plane& plane, int left, int top, Rect valid) {
    Template sums = take(plane, left, top, valid, {});
    sums.own = {sums.own[0]};
    return sums;
  }

  Template take(const Plane& plane, int left, int top, Rect valid, Phase phase) {
    valid_ = valid;
    Template sums;
    for (int y = valid.top; y < valid.bottom; ++y) {
      for (int x = valid.left; x < valid.right; ++x) {
        const Gradient g = gradient_between(plane, left + x, top + y, phase);
        gradient_[y][x] = g;
        sums.xx += g.x * g.x;
        sums.xy += g.x * g.y;
        sums.yy += g.y * g.y;
      }
    }
    sums.own = correlate(plane, left, top);
    return sums;
  }

  [[nodiscard]] Cell correlate(const Plane& plane, int left, int top) const {
    return {correlate_at(plane, left, top), correlate_at(plane, left + 1, top),
            correlate_at(plane, left, top + 1), correlate_at(plane, left + 1, top + 1)};
  }

 private:
  static Gradient gradient_between(const Plane& plane, int x, int y, Phase phase) {
    Gradient blend;
    for (int corner = 0; corner < 4; ++corner) {
      const int weight = (corner % 2 == 1 ? phase.x : Phase::kSteps - phase.x) *
                         (corner / 2 == 1 ? phase.y : Phase::kSteps - phase.y);
      const Gradient g = sobel(plane.at(x + corner % 2, y + corner / 2), plane.stride);
      blend = {blend.x + weight * g.x, blend.y + weight * g.y};
    }
    return {Phase::round(blend.x), Phase::round(blend.y)};
  }

  [[nodiscard]] Correlation correlate_at(const Plane& plane, int left, int top) const {
    Correlation sums;
    for (int y = valid_.top; y < valid_.bottom; ++y) {
      for (int x = valid_.left; x < valid_.right; ++x) {
        const int j = *plane.at(left + x, top + y);
        sums.jx += j * gradient_[y][x].x;
        sums.jy += j * gradient_[y][x].y;
      }
    }
    return sums;
  }

  Rect valid_;
  std::array<std::array<Gradient, kMaxWindow>, kMaxWindow> gradient_{};
};

template <class T>
struct LaneArray {
  LaneArray(T value = {}) { lane.fill(value); }  // NOLINT(google-explicit-constructor)

  /// Applies `f` lane by lane.
  template <class F, class... Arrays>
  static LaneArray map(F f, const Arrays&... arrays) {
    LaneArray result;
    for (int i = 0; i < kLanes; ++i) result.lane[i] = static_cast<T>(f(arrays.lane[i]...));
    return result;
  }

  using Mask = LaneArray<bool>;
  using Self = const LaneArray&;
  friend LaneArray operator+(Self a, Self b) { return map(std::plus{}, a, b); }
  friend LaneArray operator-(Self a, Self b) { return map(std::minus{}, a, b); }
  friend LaneArray operator*(Self a, Self b) { return map(std::multiplies{}, a, b); }
  friend LaneArray operator/(Self a, Self b) { return map(std::divides{}, a, b); }
  friend LaneArray operator&(Self a, Self b) { return map(std::bit_and{}, a, b); }
  friend Mask operator>=(Self a, Self b) { return Mask::map(std::greater_equal{}, a, b); }
  friend Mask operator<=(Self a, Self b) { return Mask::map(std::less_equal{}, a, b); }
  friend LaneArray operator<<(Self a, int bits) {
    return map([=](T value) { return value << bits; }, a);
  }
  friend LaneArray operator>>(Self a, int bits) {
    return map([=](T value) { return value >> bits; }, a);
  }

  std::array<T, kLanes> lane;
};

/// One CPU thread is the whole warp, so it takes every share of a loop and is its own leader.
struct SingleThread {
  static constexpr int kStride = 1;
  static constexpr int first() { return 0; }
  static int total(int share) { return share; }
  static Key maximum(Key share) { return share; }
  template <class F>
  static void once(F f) {
    f();
  }
};

struct ScalarLanes : SingleThread {
  using Float = LaneArray<float>;
  using Int = LaneArray<int>;
  using Mask = LaneArray<bool>;
  using Window = ScalarWindow;

  static Float fma(const Float& a, const Float& b, const Float& c) {
    return Float::map([](float x, float y, float z) { return std::fma(x, y, z); }, a, b, c);
  }
  static Float min(const Float& a, const Float& b) { return Float::map(smaller<float>, a, b); }
  static Float sqrt(const Float& a) {
    return Float::map([](float x) { return std::sqrt(x); }, a);
  }
  static Float max(const Float& a, const Float& b) { return Float::map(larger<float>, a, b); }
  static Float floor(const Float& a) {
    return Float::map([](float x) { return std::floor(x); }, a);
  }
  template <class T>
  static LaneArray<T> select(const Mask& mask, const LaneArray<T>& yes,
                             const std::type_identity_t<LaneArray<T>>& no) {
    return LaneArray<T>::map([](bool m, T a, T b) { return m ? a : b; }, mask, yes, no);
  }
  static Int to_int(const Float& a) { return Int::map(std::identity{}, a); }
  static Float to_float(const Int& a) { return Float::map(std::identity{}, a); }

  static Float byte(const Int& word, int index) { return to_float(word >> 8 * index & 255); }
  static Int dot(const Int& a, const Int& b, Int sum) {
    for (int shift = 0; shift < 32; shift += 8) sum = sum + (a >> shift & 255) * (b >> shift & 255);
    return sum;
  }
  static Int bits(const Float& a) { return Int::map(std::bit_cast<int, float>, a); }
  static Float from_bits(const Int& a) { return Float::map(std::bit_cast<float, int>, a); }

  static Float index() { return to_float(numbers()); }
  template <class T>
  static LaneArray<T> load(const T* from) {
    return LaneArray<T>::map([=](int i) { return from[i]; }, numbers());
  }
  static Float load_pixels(const std::uint8_t* from, int stride) {
    return Float::map([=](int i) { return from[i / 16 * stride + i % 16]; }, numbers());
  }
  template <class T>
  static void store(const LaneArray<T>& values, T* to) {
    std::copy(values.lane.begin(), values.lane.end(), to);
  }
  static Float gather(const Plane& plane, const Int& x, const Int& y) {
    return Float::map([&](int column, int row) { return *plane.at(column, row); }, x, y);
  }
  static Float gather(const float* values, const Int& index) {
    return Float::map([=](int i) { return values[i]; }, index);
  }
  template <int Rows, int Words = 1>
  static auto gather_rows(const Plane& plane, const Int& x, const Int& y) {
    std::array<Int, std::size_t{Rows} * Words> words;
    for (int k = 0; k < Rows * Words; ++k) {
      for (int i = 0; i < kLanes; ++i) {
        std::memcpy(&words[k].lane[i], plane.at(x.lane[i] + k % Words * 4, y.lane[i] + k / Words),
                    4);
      }
    }
    return words;
  }

  static bool any(const Mask& mask) { return std::ranges::count(mask.lane, true) > 0; }
  static int argmax(const Float& values) {
    const Int order = bits(values);
    return static_cast<int>(std::ranges::max_element(order.lane) - order.lane.begin());
  }
  static float read(const Float& values, int lane) { return values.lane[lane]; }

  template <std::size_t N>
  static std::array<float, N> sum(std::array<Float, N> values) {
    std::array<float, N> sums{};
    for (std::size_t k = 0; k < N; ++k) {
      auto& lane = values[k].lane;
      for (int half = kLanes / 2; half > 0; half /= 2) {
        for (int i = 0; i < half; ++i) lane[i] += lane[i + half];
      }
      sums[k] = lane[0];
    }
    return sums;
  }

 private:
  static Int numbers() {
    Int result;
    for (int i = 0; i < kLanes; ++i) result.lane[i] = i;
    return result;
  }
};

}  // namespace flowtrack::kernels::cpu
