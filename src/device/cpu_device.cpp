#include "device/cpu_device.hpp"

#include <fmt/format.h>

#include <cstring>

#include "core/thread_pool.hpp"
#include "kernels/cpu/run_step.hpp"
#include "kernels/dense/steps.hpp"
#include "kernels/drawing/steps.hpp"
#include "kernels/image/steps.hpp"
#include "kernels/objects/steps.hpp"
#include "kernels/points/steps.hpp"

namespace flowtrack {
namespace {

using kernels::cpu::KernelSet;

struct CpuFence final : Fence {
  void wait() override {}
};

class CpuStream final : public Stream {
 public:
  CpuStream(const KernelSet& kernels, ThreadPool& pool) : kernels_{kernels}, pool_{pool} {}

  void copy_rows(std::uint8_t* to, std::ptrdiff_t to_stride, const std::uint8_t* from,
                 std::ptrdiff_t from_stride, Extent extent) override {
    flowtrack::copy_rows(to, to_stride, from, from_stride, extent);
  }
  void copy_bytes(void* to, const void* from, std::size_t size) override {
    std::memcpy(to, from, size);
  }
  void clear(void* memory, std::size_t size) override { std::memset(memory, 0, size); }

  void build_pyramid(const kernels::Source& source, kernels::Filter blur,
                     const kernels::Pyramid& pyramid) override {
    for (int level = 0; level < pyramid.levels; ++level) {
      const kernels::Plane& to = pyramid.level[level];
      const kernels::Plane& finer = pyramid.level[std::max(level - 1, 0)];
      const kernels::Source from =
          level == 0 ? source : kernels::Source{finer.origin, finer.stride};
      const kernels::Filter filter = level == 0 ? blur : kernels::halving_filter();
      share_rows(to.height, 1, finer.width, [&](kernels::cpu::Range rows, std::span<int> scratch) {
        kernels_.filter(from, finer.width, finer.height, filter, level == 0 ? 1 : 2, to, rows,
                        scratch);
      });
      kernels::cpu::fill_border(to);
    }
  }

  void find_corners(const kernels::CornerSearch& search) override {
    share_rows(search.grid.rows, search.grid.side, search.plane.width,
               [&](kernels::cpu::Range rows, std::span<int> scratch) {
                 kernels_.find_corners(search, rows, scratch);
               });
  }

  void run(const kernels::PointStep& step) override { share_items(step, kernels_.run_points); }
  void run(const kernels::DenseStep& step) override { share_items(step, kernels_.run_dense); }
  void run(const kernels::DrawStep& step) override { share_items(step, kernels_.run_drawing); }
  void run(const kernels::ImageStep& step) override { share_items(step, kernels_.run_image); }
  void run(const kernels::ObjectStep& step) override { share_items(step, kernels_.run_objects); }

  void record(Fence& /*fence*/) override {}
  void follow(const Fence& /*fence*/) override {}
  void await_pixels(const Frame& /*frame*/) override {}
  void finish() override {}

 private:
  void share_items(const auto& any, const auto& runner) {
    std::visit(
        [&]<class Step>(const Step& step) {
          const auto run = [&](int begin, int end, int /*thread*/) { runner(any, {begin, end}); };
          if constexpr (kernels::TileStep<Step>) {
            pool_.run(step.count(kernels::cpu::kTileShape), 1, run);
          } else if constexpr (kernels::ScanStep<Step>) {
            run(0, step.count(), 0);
          } else {
            pool_.run(step.count(), kernels::ThreadStep<Step> ? 4096 : 32, run);
          }
        },
        any);
  }

  /// Shares out `count` bands of `height` rows, with scratch memory for each thread.
  void share_rows(int count, int height, int width, const auto& body) {
    constexpr int kGrainRows = 48;
    const std::size_t words = kernels::cpu::scratch_words(width);
    scratch_.resize(std::max(scratch_.size(), words * pool_.size()));
    pool_.run(count, kernels::divide_up(kGrainRows, height), [&](int begin, int end, int thread) {
      body({begin, end}, std::span{scratch_}.subspan(thread * words, words));
    });
  }

  const KernelSet& kernels_;
  ThreadPool& pool_;
  std::vector<int> scratch_;
};

class CpuDevice final : public Device {
 public:
  CpuDevice(int threads, const KernelSet& kernels) : kernels_{kernels}, pool_{threads} {
    const std::string_view set = kernels.name;
    name = fmt::format("CPU ({}, {} thread{})", set == "AVX3" ? "AVX-512" : set, threads,
                       threads == 1 ? "" : "s");
  }

  std::unique_ptr<Stream> make_stream() override {
    return std::make_unique<CpuStream>(kernels_, pool_);
  }
  std::unique_ptr<Fence> make_fence() override { return std::make_unique<CpuFence>(); }

 private:
  const KernelSet& kernels_;
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Device> make_cpu_device(int threads, const KernelSet* kernels) {
  if (kernels == nullptr) {
    const auto simd = kernels::cpu::simd_kernels();
    kernels = simd.empty() ? &kernels::cpu::scalar_kernels() : simd.front();
  }
  return std::make_unique<CpuDevice>(threads > 0 ? threads : available_cores(), *kernels);
}

}  // namespace flowtrack
