// Running one test on every backend.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "device/device.hpp"

namespace flowtrack::test {

/// Why CUDA cannot be used here; empty if it can.
std::string why_no_gpu();

bool gpu_is_required();

/// Skips the test without a GPU; with FLOWTRACK_REQUIRE_GPU=1, fails it.
#define FT_NEEDS_GPU()                                                       \
  if (const std::string why = flowtrack::test::why_no_gpu(); !why.empty()) { \
    ASSERT_FALSE(flowtrack::test::gpu_is_required()) << why;                 \
    GTEST_SKIP() << why;                                                     \
  }

/// "cuda", and the name of each SIMD target that this processor has.
std::vector<std::string> fast_devices();

/// Any of those, or "scalar".
std::unique_ptr<Device> make_device(const std::string& name, int threads = 1);

/// The base of suites that run on each of `fast_devices()`.
class OnFastDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cuda") {
      FT_NEEDS_GPU();
    }
  }
};

/// The base of suites that run on the CPU and on CUDA.
class OnBackend : public OnFastDevice {
 protected:
  static Compute compute() { return {GetParam() == "cuda" ? Backend::cuda : Backend::cpu, 0, 2}; }
};

#define FT_RUN_ON(Suite, names)                                 \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(names), \
                           [](const auto& test) { return test.param; })

inline std::vector<std::string> both_backends() { return {"cpu", "cuda"}; }

}  // namespace flowtrack::test
