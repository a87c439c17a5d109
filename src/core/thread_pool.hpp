#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace flowtrack {

/// The cores that this process may use.
int available_cores();

/// Shares loops out among its threads and the caller's. One loop at a time.
class ThreadPool {
 public:
  explicit ThreadPool(int threads);
  ~ThreadPool();

  [[nodiscard]] int size() const { return static_cast<int>(workers_.size()) + 1; }

  /// Calls `body(begin, end, thread)` over pieces of [0, count), and returns when all are done.
  /// Pieces are at least `grain` long. `body` must not throw.
  template <class Body>
  void run(int count, int grain, const Body& body) {
    run({&body,
         [](const void* context, int begin, int end, int thread) {
           (*static_cast<const Body*>(context))(begin, end, thread);
         },
         count, grain});
  }

 private:
  /// Not a std::function, which would allocate.
  struct Loop {
    const void* context = nullptr;
    void (*call)(const void*, int, int, int) = nullptr;
    int count = 0;
    int piece = 1;
  };

  void run(Loop loop);
  void serve(int thread);
  void take_pieces(int thread);

  std::mutex mutex_;
  std::condition_variable wanted_;
  std::condition_variable done_;
  Loop loop_;
  std::atomic<int> next_ = 0;
  int helpers_wanted_ = 0;
  int helpers_busy_ = 0;
  bool closing_ = false;
  std::vector<std::jthread> workers_;
};

}  // namespace flowtrack
