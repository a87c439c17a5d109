// Runs the steps of FT_SUBJECT on one Highway target. A subject's file includes it once for each.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace flowtrack::kernels::cpu::HWY_NAMESPACE {
#if HWY_TARGET & FT_SIMD_TARGETS

namespace hn = hwy::HWY_NAMESPACE;

#include "kernels/cpu/simd_window-inl.hpp"

// The lanes name the window.
#include "kernels/cpu/simd_lanes-inl.hpp"

// Flattening pulls the shared algorithms, which have no target of their own, into this one. Left
// out of line, GCC gives their vectors too little alignment, and the first store crashes.
#ifdef __NO_INLINE__
#error "Compile this file with optimisation and inlining"
#endif

struct RunFlattened {
  Range items;
  template <class Step>
  HWY_FLATTEN HWY_NOINLINE void operator()(const Step& step) const {
    run_step<SimdLanes>(step, items);
  }
};

void run(const FT_SUBJECT& any, Range items) {  // NOLINT(misc-definitions-in-headers)
  std::visit(RunFlattened{items}, any);
}

#endif
}  // namespace flowtrack::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
