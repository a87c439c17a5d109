// What the kernels need of Highway's compiled library.

#include <hwy/targets.h>

std::int64_t hwy::SupportedTargets() { return HWY_TARGETS; }
