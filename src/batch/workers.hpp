#pragma once

#include <nlohmann/json.hpp>

#include <thread>
#include <vector>

#include "batch/allocation.hpp"
#include "batch/receipt.hpp"

namespace flowtrack::batch {

/// Where workers get their work. Both are called from several threads at once.
class Dispatcher {
 public:
  virtual ~Dispatcher() = default;
  /// The next item's place in the plan; nothing when there are no more.
  virtual std::optional<std::size_t> take() = 0;
  /// `outcome` is the item's entry for report.json.
  virtual void finish(std::size_t item, const Json& outcome) = 0;
};

/// Threads that each take one video after another to its outputs.
class Workers {
 public:
  /// Throws if the hardware that the options demand is not there.
  Workers(const Options& options, std::span<const Item> items, Share share, Dispatcher& dispatcher,
          const Stop& stop);

  [[nodiscard]] bool is_done() const { return working_ == 0; }
  [[nodiscard]] std::int64_t frames() const { return frames_; }
  /// How much of the videos in hand is done, in bytes of input.
  [[nodiscard]] std::int64_t bytes_in_hand() const { return bytes_in_hand_; }
  [[nodiscard]] const std::string& description() const { return description_; }

 private:
  void work(const RunOptions& options);
  Json process(const Item& item, const RunOptions& options);
  Report make(const Item& item, RunOptions options, const std::vector<std::string>& kinds,
              Receipt& receipt);

  const Options& options_;
  std::span<const Item> items_;
  Dispatcher& dispatcher_;
  const Stop& stop_;
  std::string description_;
  std::atomic<int> working_ = 0;
  std::atomic<std::int64_t> frames_ = 0;
  std::atomic<std::int64_t> bytes_in_hand_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace flowtrack::batch
