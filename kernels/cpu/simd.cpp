// Compiles the CPU kernels once for each Highway target.

#include <algorithm>
#include <utility>

#include "kernels/cpu/kernel_set.hpp"
#include "kernels/cpu/scalar_lanes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace flowtrack::kernels::cpu::HWY_NAMESPACE {

// Only a fused multiply-add gives the GPU's bits, and lanes need vectors of a known size.
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON

namespace hn = hwy::HWY_NAMESPACE;

#include "kernels/cpu/simd_rows-inl.hpp"
#include "kernels/cpu/simd_window-inl.hpp"

// The lanes name the window.
#include "kernels/cpu/simd_lanes-inl.hpp"

// Flattening pulls the shared algorithms, which have no target of their own, into this one. Left
// out of line, GCC gives their vectors too little alignment, and the first store crashes.
#ifdef __NO_INLINE__
#error "Compile this file with optimisation and inlining"
#endif

struct RunThreads {
  Range items;
  template <class Step>
  HWY_FLATTEN HWY_NOINLINE void operator()(const Step& step) const {
    for (int i = items.begin; i < items.end; ++i) step(i);
  }
};

struct RunWarps {
  Range items;
  template <class Step>
  HWY_FLATTEN HWY_NOINLINE void operator()(const Step& step) const {
    for (int i = items.begin; i < items.end; ++i) step.template run<SimdLanes>(i);
  }
};

inline void run_threads(const ThreadStep& step, Range items) {
  std::visit(RunThreads{items}, step);
}
inline void run_warps(const WarpStep& step, Range items) { std::visit(RunWarps{items}, step); }

const KernelSet* kernel_set() {
  static const KernelSet kSet{hwy::TargetName(HWY_TARGET), filter_rows, find_corners, run_threads,
                              run_warps};
  return &kSet;
}

#endif

}  // namespace flowtrack::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flowtrack::kernels::cpu {

std::vector<const KernelSet*> simd_kernels() {
  std::vector<const KernelSet*> sets;
  [[maybe_unused]] const auto supported = hwy::SupportedTargets();
#if HWY_TARGETS & HWY_AVX3
  if ((supported & HWY_AVX3) != 0) sets.push_back(N_AVX3::kernel_set());
#endif
#if HWY_TARGETS & HWY_AVX2
  if ((supported & HWY_AVX2) != 0) sets.push_back(N_AVX2::kernel_set());
#endif
#if HWY_TARGETS & HWY_NEON
  if ((supported & HWY_NEON) != 0) sets.push_back(N_NEON::kernel_set());
#endif
  return sets;
}

}  // namespace flowtrack::kernels::cpu
#endif
