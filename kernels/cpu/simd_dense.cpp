#include "kernels/cpu/run_step.hpp"
#include "kernels/cpu/scalar_lanes.hpp"
#include "kernels/dense/steps.hpp"

#define FT_SUBJECT DenseStep
#define HWY_TARGET_INCLUDE "kernels/cpu/simd_steps-inl.hpp"
#include <hwy/foreach_target.h>

#include HWY_TARGET_INCLUDE
