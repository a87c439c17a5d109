// The whole-picture kernels and the kernel set, compiled once for each Highway target.

#include <algorithm>
#include <utility>

#include "kernels/cpu/kernel_set.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace flowtrack::kernels::cpu::HWY_NAMESPACE {

#if HWY_TARGET & FT_SIMD_TARGETS

namespace hn = hwy::HWY_NAMESPACE;

#include "kernels/cpu/simd_rows-inl.hpp"

void run(const PointStep& any, Range items);
void run(const DenseStep& any, Range items);
void run(const DrawStep& any, Range items);
void run(const ImageStep& any, Range items);
void run(const ObjectStep& any, Range items);

const KernelSet* kernel_set() {
  static const KernelSet kSet{
      hwy::TargetName(HWY_TARGET), filter_rows, find_corners, run, run, run, run, run};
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
