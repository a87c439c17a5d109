#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <vector>

namespace flowtrack {

/// A bounded first-in, first-out queue between threads. It allocates only when it is made.
template <class T>
class Queue {
 public:
  explicit Queue(std::size_t capacity) : ring_(capacity) {}

  /// Blocks while the queue is full. Returns false, and drops `item`, once it is closed.
  bool push(T item) {
    std::unique_lock lock{mutex_};
    has_room_.wait(lock, [&] { return size_ < ring_.size() || closed_; });
    if (closed_) return false;
    ring_[(head_ + size_++) % ring_.size()] = std::move(item);
    has_item_.notify_one();
    return true;
  }

  /// Blocks while the queue is empty. Returns nothing once it is closed and drained.
  std::optional<T> pop() {
    std::unique_lock lock{mutex_};
    has_item_.wait(lock, [&] { return size_ > 0 || closed_; });
    return take();
  }

  /// Never blocks.
  std::optional<T> try_pop() {
    return try_pop_if([](const T&) { return true; });
  }

  template <class Wanted>
  std::optional<T> try_pop_if(Wanted wanted) {
    const std::lock_guard lock{mutex_};
    return size_ > 0 && wanted(ring_[head_]) ? take() : std::nullopt;
  }

  /// No more can be pushed; what is queued can still be popped.
  void close() {
    const std::lock_guard lock{mutex_};
    closed_ = true;
    has_room_.notify_all();
    has_item_.notify_all();
  }

  /// Closes the queue and drops what it holds.
  void cancel() {
    close();
    while (try_pop()) {
    }
  }

 private:
  std::optional<T> take() {
    if (size_ == 0) return std::nullopt;
    std::optional<T> item{std::move(ring_[head_])};
    head_ = (head_ + 1) % ring_.size();
    --size_;
    has_room_.notify_one();
    return item;
  }

  std::mutex mutex_;
  std::condition_variable has_room_;
  std::condition_variable has_item_;
  std::vector<T> ring_;
  std::size_t head_ = 0;
  std::size_t size_ = 0;
  bool closed_ = false;
};

}  // namespace flowtrack
