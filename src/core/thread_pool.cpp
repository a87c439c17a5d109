#include "core/thread_pool.hpp"

#include <sched.h>

#include <algorithm>

namespace flowtrack {

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

ThreadPool::ThreadPool(int threads) {
  for (int thread = 1; thread < threads; ++thread) {
    workers_.emplace_back([this, thread] { serve(thread); });
  }
}

ThreadPool::~ThreadPool() {
  const std::lock_guard lock{mutex_};
  closing_ = true;
  wanted_.notify_all();
}

void ThreadPool::run(Loop loop) {
  if (workers_.empty() || loop.count <= loop.piece) {
    loop.call(loop.context, 0, loop.count, 0);
    return;
  }
  constexpr int kPiecesPerThread = 16;  // items differ widely in cost
  loop.piece = std::max(loop.piece, loop.count / (kPiecesPerThread * size()));
  std::unique_lock lock{mutex_};
  loop_ = loop;
  next_ = 0;
  helpers_wanted_ = std::min(size() - 1, (loop.count - 1) / loop.piece);
  wanted_.notify_all();
  lock.unlock();
  take_pieces(0);
  lock.lock();
  helpers_wanted_ = 0;
  done_.wait(lock, [&] { return helpers_busy_ == 0; });
}

void ThreadPool::serve(int thread) {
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

void ThreadPool::take_pieces(int thread) {
  for (int begin = 0; (begin = next_.fetch_add(loop_.piece)) < loop_.count;) {
    loop_.call(loop_.context, begin, std::min(begin + loop_.piece, loop_.count), thread);
  }
}

}  // namespace flowtrack
