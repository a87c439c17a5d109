#pragma once

#include <unistd.h>

#include <cstdint>
#include <memory>

namespace flowtrack {

/// The cores that this process may use.
int available_cores();

/// How many of `threads`, or of the cores for 0, may each work on pictures of this size at once, in
/// a gigabyte or so.
int workers_for(int threads, std::int64_t bytes_a_picture);

/// Shares loops out among its threads and the caller's. One loop at a time.
///
/// A forked child, such as a worker of Python's multiprocessing, inherits the pool but not its
/// threads. There the caller does all the work.
class ThreadPool {
 public:
  explicit ThreadPool(int threads);
  ~ThreadPool();

  [[nodiscard]] int size() const { return size_; }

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
  class Workers;

  void run(Loop loop);
  [[nodiscard]] bool is_inherited() const { return getpid() != process_; }

  int size_;
  pid_t process_ = getpid();
  std::unique_ptr<Workers> workers_;
};

}  // namespace flowtrack
