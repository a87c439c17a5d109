#pragma once

#include <deque>
#include <future>
#include <thread>

#include "core/queue.hpp"

namespace flowtrack {

/// Tasks that run side by side, and whose results come in the order of the tasks. For one caller.
template <class Result>
class OrderedWork {
 public:
  /// A task is told which worker runs it, so that each may keep things of its own.
  using Task = std::packaged_task<Result(int worker)>;

  /// Threads start as they are needed. A single worker is the caller itself.
  explicit OrderedWork(int workers) : workers_{workers}, tasks_(2 * workers) {}
  OrderedWork(const OrderedWork&) = delete;
  OrderedWork& operator=(const OrderedWork&) = delete;
  ~OrderedWork() { tasks_.cancel(); }

  [[nodiscard]] int workers() const { return workers_; }
  [[nodiscard]] bool empty() const { return results_.empty(); }
  /// Whether there are enough tasks to keep every worker busy.
  [[nodiscard]] bool full() const { return std::ssize(results_) >= depth_; }
  /// For tasks that have turned out to need much memory.
  void slow_to(int workers) { most_depth_ = std::min(most_depth_, 2 * workers - 1); }

  template <class Body>
  void push(Body body) {
    Task task{std::move(body)};
    results_.push_back(task.get_future());
    if (workers_ == 1) return task(0);
    if (threads_.size() < std::min<std::size_t>(workers_, results_.size())) {
      threads_.emplace_back([this, worker = static_cast<int>(threads_.size())] {
        while (auto next = tasks_.pop()) (*next)(worker);
      });
    }
    tasks_.push(std::move(task));
  }

  /// A result that takes no work, in its place among the others.
  template <class Ready>
  void push_ready(Ready result) {
    std::promise<Result> promise;
    promise.set_value(std::move(result));
    results_.push_back(promise.get_future());
  }

  /// Waits for the oldest task, and returns or throws what it did.
  Result pop() {
    std::future<Result> oldest = std::move(results_.front());
    results_.pop_front();
    depth_ = std::min(2 * depth_, most_depth_);
    return oldest.get();
  }

 private:
  int workers_;
  int most_depth_ = 2 * workers_ - 1;
  int depth_ = std::min(3, most_depth_);  ///< it grows, so that the first results can limit it
  Queue<Task> tasks_;
  std::deque<std::future<Result>> results_;
  std::vector<std::jthread> threads_;
};

}  // namespace flowtrack
