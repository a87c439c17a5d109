#include "batch/allocation.hpp"

#include <numeric>
#include <thread>

#include "core/fail.hpp"
#include "core/thread_pool.hpp"
#include "device/cuda.hpp"
#include "kernels/common/portable.hpp"
#include "media/codecs.hpp"

namespace flowtrack::batch {
namespace {

/// Empty for the CPU.
std::vector<int> all_gpus(const Options& options) {
  if (!options.devices.empty() && options.run.compute.backend == Backend::cpu)
    fail<UsageError>("--devices names GPUs, but the backend is cpu");
  for (const int gpu : options.devices) open_device({Backend::cuda, gpu});
  if (!options.devices.empty() || open_device(options.run.compute)->is_host())
    return options.devices;
  std::vector<int> gpus(list_gpus().size());
  std::iota(gpus.begin(), gpus.end(), 0);
  return gpus;
}

/// A process that is pinned to some cores has already been given its share.
int cores_for(Share share) {
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / share.count, 1,
                    available_cores());
}

}  // namespace

std::vector<int> gpus_for(Share share, const std::vector<int>& gpus) {
  std::vector<int> own;
  for (std::size_t i = share.index % std::max<std::size_t>(gpus.size(), 1); i < gpus.size();
       i += share.count)
    own.push_back(gpus[i]);
  return own;
}

Allocation allocate_hardware(const Options& options, std::size_t items, Share share) {
  constexpr std::size_t kMemoryPerJob = std::size_t{1} << 30;  // enough for 4K
  constexpr int kCoresPerJob = 2;
  const std::vector<int> all = all_gpus(options);
  const std::vector<int> gpus = gpus_for(share, all);
  const int cores = cores_for(share);
  const bool encodes = std::ranges::any_of(options.outputs, [](const std::string& kind) {
    return (output_kind(kind).depends_on & group::kEncoding) != 0;
  });

  // Two videos keep an engine busy: while one's frames are tracked, the other's are decoded.
  const int sharers = kernels::divide_up(share.count, std::max(static_cast<int>(all.size()), 1));
  int engines = 0;
  int fitting = 0;
  for (const int gpu : gpus) {
    const int its_engines =
        kernels::divide_up(std::max(media::count_nvdec_engines(gpu), 1), sharers);
    engines += its_engines;
    fitting +=
        std::min(2 * its_engines, static_cast<int>(free_gpu_memory(gpu) / sharers / kMemoryPerJob));
  }
  const int by_cores = gpus.empty() || encodes ? cores / kCoresPerJob : cores;
  const int wanted = options.jobs > 0 ? options.jobs
                     : gpus.empty()   ? by_cores
                                      : std::min(fitting, by_cores);
  const int jobs = static_cast<int>(std::clamp<std::size_t>(wanted, 1, items));

  Allocation allocation{std::vector<RunOptions>(jobs, options.run)};
  for (int i = 0; i < jobs; ++i) {
    RunOptions& job = allocation.jobs[i];
    job.compute.backend = gpus.empty() ? Backend::cpu : Backend::cuda;
    if (!gpus.empty()) job.compute.device = gpus[i % gpus.size()];
    // Half as many again, because each of a video's stages sometimes waits for another.
    if (job.compute.threads == 0)
      job.compute.threads = std::min(kernels::divide_up(3 * cores, 2 * jobs), cores);
    if (job.decode.decode_sessions == 0 && !encodes)
      job.decode.decode_sessions = std::max(engines / jobs, 1);
    job.decode.decode_memory /=
        kernels::divide_up(jobs, std::max(static_cast<int>(gpus.size()), 1));
  }
  const Compute compute{gpus.empty() ? options.run.compute.backend : Backend::cuda,
                        gpus.empty() ? 0 : gpus[0], cores};
  allocation.description = fmt::format(
      "{} at a time, on {}", jobs,
      gpus.size() > 1 ? fmt::format("{} GPUs", gpus.size()) : open_device(compute)->name);
  return allocation;
}

}  // namespace flowtrack::batch
