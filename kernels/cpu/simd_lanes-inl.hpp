// The lanes of lanes.hpp in vector registers. Included once for each target.

template <class T>
struct LaneMask {
  static constexpr int kParts = kLanes / HWY_LANES(T);
  // On Arm, the members of std::array and an implicit constructor would lack the target.
  LaneMask() {}                                   // NOLINT(modernize-use-equals-default)
  hn::Mask<hn::ScalableTag<float>> part[kParts];  // NOLINT(modernize-avoid-c-arrays)

  LaneMask operator&(const LaneMask& other) const {
    LaneMask result;
    for (int i = 0; i < kParts; ++i) result.part[i] = hn::And(part[i], other.part[i]);
    return result;
  }
};

/// 32 values of 32 bits, in as many vectors as that takes.
template <class T>
struct LaneVector {
  static constexpr hn::ScalableTag<T> kTag{};
  static constexpr int kWidth = HWY_LANES(T);
  static constexpr int kParts = kLanes / kWidth;
  using Part = hn::Vec<hn::ScalableTag<T>>;

  LaneVector(T value = {}) {  // NOLINT(google-explicit-constructor)
    for (Part& each : part) each = hn::Set(kTag, value);
  }

  Part part[kParts];  // NOLINT(modernize-avoid-c-arrays): std::array's members lack the target
};

/// Makes a Result whose part `i` is `expression`. A lambda would not be compiled for the target.
#define FT_EACH_PART(Result, expression)                                  \
  Result result;                                                          \
  for (int i = 0; i < Floats::kParts; ++i) result.part[i] = (expression); \
  return result

using Floats = LaneVector<float>;
using Ints = LaneVector<std::int32_t>;
using Flags = LaneMask<float>;

inline Floats operator+(const Floats& a, const Floats& b) {
  FT_EACH_PART(Floats, a.part[i] + b.part[i]);
}
inline Floats operator-(const Floats& a, const Floats& b) {
  FT_EACH_PART(Floats, a.part[i] - b.part[i]);
}
inline Floats operator*(const Floats& a, const Floats& b) {
  FT_EACH_PART(Floats, a.part[i] * b.part[i]);
}
inline Floats operator/(const Floats& a, const Floats& b) {
  FT_EACH_PART(Floats, a.part[i] / b.part[i]);
}
inline Flags operator>=(const Floats& a, const Floats& b) {
  FT_EACH_PART(Flags, a.part[i] >= b.part[i]);
}
inline Flags operator<=(const Floats& a, const Floats& b) { return b >= a; }
inline Ints operator+(const Ints& a, const Ints& b) { FT_EACH_PART(Ints, a.part[i] + b.part[i]); }
inline Ints operator-(const Ints& a, const Ints& b) { FT_EACH_PART(Ints, a.part[i] - b.part[i]); }
inline Ints operator*(const Ints& a, const Ints& b) { FT_EACH_PART(Ints, a.part[i] * b.part[i]); }
inline Ints operator&(const Ints& a, const Ints& b) {
  FT_EACH_PART(Ints, hn::And(a.part[i], b.part[i]));
}
inline Ints operator<<(const Ints& a, int bits) {
  FT_EACH_PART(Ints, hn::ShiftLeftSame(a.part[i], bits));
}
inline Ints operator>>(const Ints& a, int bits) {
  FT_EACH_PART(Ints, hn::ShiftRightSame(a.part[i], bits));
}
inline Flags operator>=(const Ints& a, const Ints& b) {
  FT_EACH_PART(Flags, hn::RebindMask(Floats::kTag, hn::Not(a.part[i] < b.part[i])));
}

struct SimdLanes : SingleThread {
  using Float = Floats;
  using Int = Ints;
  using Mask = Flags;
  using Window = SimdWindow;

  static Float fma(const Float& a, const Float& b, const Float& c) {
    FT_EACH_PART(Float, hn::MulAdd(a.part[i], b.part[i], c.part[i]));
  }
  static Float min(const Float& a, const Float& b) {
    FT_EACH_PART(Float, hn::Min(a.part[i], b.part[i]));
  }
  static Float sqrt(const Float& a) { FT_EACH_PART(Float, hn::Sqrt(a.part[i])); }
  static Float max(const Float& a, const Float& b) {
    FT_EACH_PART(Float, hn::Max(a.part[i], b.part[i]));
  }
  static Float floor(const Float& a) { FT_EACH_PART(Float, hn::Floor(a.part[i])); }
  template <class T>
  static LaneVector<T> select(const Mask& mask, const LaneVector<T>& yes,
                              const std::type_identity_t<LaneVector<T>>& no) {
    FT_EACH_PART(LaneVector<T>,
                 hn::IfThenElse(hn::RebindMask(yes.kTag, mask.part[i]), yes.part[i], no.part[i]));
  }
  static Int to_int(const Float& a) { FT_EACH_PART(Int, hn::ConvertTo(Int::kTag, a.part[i])); }
  static Float to_float(const Int& a) {
    FT_EACH_PART(Float, hn::ConvertTo(Float::kTag, a.part[i]));
  }

  static Float byte(const Int& word, int index) { return to_float(word >> 8 * index & 255); }
  static Int dot(const Int& a, const Int& b, const Int& sum) {
    constexpr int kEvenBytes = 0x00FF00FF;
    return sum + dot_shorts(a & kEvenBytes, b & kEvenBytes) +
           dot_shorts(a >> 8 & kEvenBytes, b >> 8 & kEvenBytes);
  }
  static Int bits(const Float& a) { FT_EACH_PART(Int, hn::BitCast(Int::kTag, a.part[i])); }
  static Float from_bits(const Int& a) { FT_EACH_PART(Float, hn::BitCast(Float::kTag, a.part[i])); }

  static Float index() { FT_EACH_PART(Float, hn::Iota(Float::kTag, i * Float::kWidth)); }
  template <class T>
  static LaneVector<T> load(const T* from) {
    FT_EACH_PART(LaneVector<T>, hn::LoadU(result.kTag, from + i * Float::kWidth));
  }
  static Float load_pixels(const std::uint8_t* from, int stride) {
    const hn::Rebind<std::uint8_t, hn::ScalableTag<float>> bytes;
    const auto first = [=](int lane) { return from + (lane / 16 * stride + lane % 16); };
    FT_EACH_PART(
        Float, hn::ConvertTo(Float::kTag,
                             hn::PromoteTo(Int::kTag, hn::LoadU(bytes, first(i * Float::kWidth)))));
  }
  template <class T>
  static void store(const LaneVector<T>& values, T* to) {
    for (int i = 0; i < Float::kParts; ++i)
      hn::StoreU(values.part[i], values.kTag, to + i * Float::kWidth);
  }
  static Float gather(const Plane& plane, const Int& x, const Int& y) {
    return byte(gather_words(plane.origin, y * plane.stride + x), 0);
  }
  static Float gather(const float* values, const Int& index) {
    FT_EACH_PART(Float, hn::GatherIndex(Float::kTag, values, index.part[i]));
  }
  template <int Rows, int Words = 1>
  static auto gather_rows(const Plane& plane, const Int& x, const Int& y) {
    const Int offset = y * plane.stride + x;
    std::array<Int, std::size_t{Rows} * Words> words;
    for (int k = 0; k < Rows * Words; ++k)
      words[k] = gather_words(plane.at(k % Words * 4, k / Words), offset);
    return words;
  }

  static bool any(const Mask& mask) {
    auto either = mask.part[0];
    for (int i = 1; i < Float::kParts; ++i) either = hn::Or(either, mask.part[i]);
    return !hn::AllFalse(Float::kTag, either);
  }
  static int argmax(const Float& values) {
    std::array<int, kLanes> order{};
    store(bits(values), order.data());
    return static_cast<int>(std::ranges::max_element(order) - order.begin());
  }
  static float read(const Float& values, int lane) {
    PerLane all{};
    store(values, all.data());
    return all[lane];
  }

  template <std::size_t N>
  static std::array<float, N> sum(const std::array<Float, N>& values) {
    std::array<float, N> sums{};
    for (std::size_t k = 0; k < N; ++k) {
      Float value = values[k];
      for (int half = Float::kParts / 2; half > 0; half /= 2) {
        for (int i = 0; i < half; ++i) value.part[i] = value.part[i] + value.part[i + half];
      }
      sums[k] = fold(Float::kTag, value.part[0]);
    }
    return sums;
  }

 private:
  /// The sum of the products of each lane's two halves.
  static Int dot_shorts(const Int& a, const Int& b) {
    const hn::ScalableTag<std::int16_t> shorts;
    Int result;
    for (int i = 0; i < Int::kParts; ++i) {
      auto second = hn::Zero(Int::kTag);
      const auto first = hn::ReorderWidenMulAccumulate(Int::kTag, hn::BitCast(shorts, a.part[i]),
                                                       hn::BitCast(shorts, b.part[i]),
                                                       hn::Zero(Int::kTag), second);
      result.part[i] = hn::RearrangeToOddPlusEven(first, second);
    }
    return result;
  }

  static Int gather_words(const std::uint8_t* origin, const Int& offset) {
    const auto* words = reinterpret_cast<const std::int32_t*>(origin);
    FT_EACH_PART(Int, hn::GatherOffset(Int::kTag, words, offset.part[i]));
  }

  /// Adds the upper half to the lower until one lane is left. SumOfLanes promises no order.
  template <class Tag>
  static float fold(Tag /*tag*/, hn::Vec<Tag> value) {
    if constexpr (hn::MaxLanes(Tag{}) == 1) {
      return hn::GetLane(value);
    } else {
      const hn::Half<Tag> half;
      return fold(half, hn::LowerHalf(half, value) + hn::UpperHalf(half, value));
    }
  }
};

#undef FT_EACH_PART
