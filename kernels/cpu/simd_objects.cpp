#include "kernels/cpu/run_step.hpp"
#include "kernels/cpu/scalar_lanes.hpp"
#include "kernels/objects/steps.hpp"

#define FT_SUBJECT ObjectStep
#define HWY_TARGET_INCLUDE "kernels/cpu/simd_steps-inl.hpp"
#include <hwy/foreach_target.h>

#include HWY_TARGET_INCLUDE
