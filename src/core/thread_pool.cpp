#include "core/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <tuple>
#include <vector>

namespace flowtrack {

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int workers_for(int threads, std::int64_t bytes_a_picture) {
  constexpr std::int64_t kBudget = 1 << 29;  // and as much again for those that wait
  return static_cast<int>(
      std::clamp<std::int64_t>(kBudget / std::max<std::int64_t>(bytes_a_picture, 1), 1,
                               threads > 0 ? threads : available_cores()));
}

class ThreadPool::Workers {
 public:
  ~Workers() {
    const std::lock_guard lock{mutex_};
    closing_ = true;
    wanted_.notify_all();
  }

  void start(int thread) {
    threads_.emplace_back([this, thread] { serve(thread); });
  }

  void share(const Loop& loop, int helpers) {
    std::unique_lock lock{mutex_};
    loop_ = loop;
    next_ = 0;
    helpers_wanted_ = helpers;
    wanted_.notify_all();
    lock.unlock();
    take_pieces(0);
    lock.lock();
    helpers_wanted_ = 0;
    done_.wait(lock, [&] { return helpers_busy_ == 0; });
  }

 private:
  void serve(int thread) {
    std::unique_lock lock{mutex_};
    while (true) {
      wanted_.wait(lock, [&] { return helpers_wanted_ > 0 || closing_; });
      if (closing_) return;
      --helpers_wanted_;
      ++helpers_busy_;
      lock.unlock();
      take_pieces(thread);
      lock.lock();
      if (--helpers_busy_ == 0) done_.notify_one();
    }
  }

  void take_pieces(int thread) {
    for (int begin = 0; (begin = next_.fetch_add(loop_.piece)) < loop_.count;) {
      loop_.call(loop_.context, begin, std::min(begin + loop_.piece, loop_.count), thread);
    }
  }

  std::mutex mutex_;
  std::condition_variable wanted_;
  std::condition_variable done_;
  Loop loop_;
  std::atomic<int> next_ = 0;
  int helpers_wanted_ = 0;
  int helpers_busy_ = 0;
  bool closing_ = false;
  std::vector<std::jthread> threads_;
};

ThreadPool::ThreadPool(int threads)
    : size_{std::max(threads, 1)}, workers_{std::make_unique<Workers>()} {
  for (int thread = 1; thread < size_; ++thread) workers_->start(thread);
}

ThreadPool::~ThreadPool() {
  // Destroying them would wait for threads that this process does not have.
  if (is_inherited()) std::ignore = workers_.release();
}

void ThreadPool::run(Loop loop) {
  if (size_ == 1 || loop.count <= loop.piece || is_inherited()) {
    loop.call(loop.context, 0, loop.count, 0);
    return;
  }
  constexpr int kPiecesPerThread = 16;  // items differ widely in cost
  loop.piece = std::max(loop.piece, loop.count / (kPiecesPerThread * size_));
  workers_->share(loop, std::min(size_ - 1, (loop.count - 1) / loop.piece));
}

}  // namespace flowtrack
