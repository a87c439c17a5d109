// What the build makes of a machine, whose nvidia-smi and nvcc are scripts here.

#include "support/shell.hpp"

namespace flowtrack::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

struct Toolkit {
  std::string version;
  std::string architectures;
  std::string complaint;  ///< with which it fails to compile
};

const Toolkit kCuda11{"11.8", "35 50 61 75 86 90"};
const Toolkit kCuda12{"12.0", "50 52 53 60 61 62 70 72 75 80 86 87 89 90"};
const Toolkit kCuda13{"13.0", "75 80 86 87 88 89 90 100 110 103 120 121"};

class Build : public testing::Test {
 protected:
  /// Without a `driver`, nvidia-smi fails.
  void install(const Toolkit& toolkit, const std::string& driver, const std::string& cards) {
    here_.write("nvidia-smi", fmt::format(R"(#!/bin/sh
      test -n '{0}' || exit 9
      case $1 in --query-gpu=compute_cap) printf '%s\n' {1};; *) echo '| NVIDIA-SMI 1.2  {0}  |';; esac)",
                                          driver, cards));
    here_.write("nvcc", fmt::format(R"(#!/bin/sh
      case $1 in
        --version) echo 'Cuda compilation tools, release {0}, V{0}.1';;
        --list-gpu-code) printf 'sm_%s\n' {1};;
        *) echo '{2}' >&2; test -z '{2}';;
      esac)",
                                    toolkit.version, toolkit.architectures, toolkit.complaint));
    here_.ok("chmod +x nvidia-smi nvcc");
  }

  /// The architectures, or else the obstacle.
  std::string choice(const Toolkit& toolkit, const std::string& driver, const std::string& cards,
                     const std::string& wanted = "") {
    install(toolkit, driver, cards);
    here_.write("choose.cmake", fmt::format(R"(cmake_minimum_required(VERSION 3.25)
      include("{}/../cmake/CudaChoice.cmake")
      flowtrack_choose_cuda(./nvcc "{}")
      message("${{architectures}}${{obstacle}}"))",
                                            FLOWTRACK_TESTS_DIR, wanted));
    return here_.ok("PATH=$PWD:$PATH cmake -P choose.cmake 2>&1");
  }

  Scratch here_;
};

TEST_F(Build, IsNativeWhereNvccKnowsTheCard) {
  EXPECT_EQ(choice(kCuda13, "CUDA Version: 13.0", "8.9"), "89-real");
  EXPECT_EQ(choice(kCuda12, "CUDA UMD Version: 13.3", "6.1 9.0 9.0"), "61-real;90-real");
  EXPECT_EQ(choice({"12.8", "75 120"}, "CUDA Version: 12.2", "7.5"), "75-real");
  EXPECT_EQ(choice({"12.8", "75 120"}, "CUDA Version: 13.0", "12.1"), "120-real");
}

TEST_F(Build, IsPtxForACardThatIsNewerThanNvcc) {
  EXPECT_EQ(choice(kCuda12, "CUDA Version: 12.8", "12.0"), "90-virtual");
}

TEST_F(Build, IsForTheCpuWithAReasonWhereCudaCannotWork) {
  EXPECT_EQ(choice(kCuda13, "CUDA Version: 12.4", "8.6"),
            "the driver runs CUDA 12.4, but nvcc is 13.0: install an NVIDIA driver for CUDA 13");
  EXPECT_THAT(choice(kCuda12, "CUDA Version: 11.4", ""), StartsWith("the driver runs CUDA 11.4"));
  EXPECT_EQ(choice(kCuda13, "CUDA Version: 13.0", "6.1"),
            "CUDA 13.0 has dropped compute capability 6.1: install CUDA Toolkit 12");
  EXPECT_THAT(choice(kCuda12, "CUDA Version: 12.2", "5.2"), HasSubstr("GTX 10xx or newer"));
  EXPECT_THAT(choice(kCuda11, "CUDA Version: 12.2", "8.6"), StartsWith("there is no nvcc 12"));
  EXPECT_THAT(
      choice({"12.0", "86", "a.h:1: error: unsupported GNU version"}, "CUDA Version: 12.2", "8.6"),
      AllOf(StartsWith("nvcc 12.0 fails"), HasSubstr("unsupported GNU version")));
}

TEST_F(Build, LeavesOutOnlyTheCardThatNvccHasDropped) {
  EXPECT_EQ(choice(kCuda13, "CUDA Version: 13.0", "8.6 6.1"), "86-real");
}

TEST_F(Build, WithoutAKnownCardHoldsRealCodeForTheCommonOnes) {
  EXPECT_EQ(choice(kCuda13, "", ""),
            "75-real;80-real;86-real;90-real;100-real;120-real;75-virtual");
  EXPECT_EQ(choice(kCuda12, "CUDA Version: 12.2", "[N/A]"),
            "61-real;70-real;75-real;80-real;86-real;90-real;75-virtual");
}

TEST_F(Build, IsForTheArchitecturesThatAreAskedFor) {
  EXPECT_EQ(choice(kCuda13, "CUDA Version: 12.4", "6.1", "80;90"), "80;90");
}

TEST_F(Build, ConfiguresForTheCpuBesideADriverThatIsTooOld) {
  install(kCuda13, "CUDA Version: 12.4", "8.6");
  here_.ok(fmt::format(
      "env -u CUDAARCHS PATH=$PWD:$PATH cmake -S '{}/..' -B build -DFLOWTRACK_PROGRAMS=OFF "
      "-DCMAKE_CUDA_COMPILER=$PWD/nvcc",
      FLOWTRACK_TESTS_DIR));
  EXPECT_THAT(here_.read("build/unused-gpu.txt"),
              HasSubstr("install an NVIDIA driver for CUDA 13"));
  EXPECT_THAT(here_.read("build/compile_commands.json"), HasSubstr("device/no_cuda.cpp"));
}

}  // namespace
}  // namespace flowtrack::test
