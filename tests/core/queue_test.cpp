#include "core/queue.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <thread>

#include "core/thread_pool.hpp"

namespace flowtrack::test {
namespace {

TEST(Queue, DeliversEverythingOnceAndInOrderAtAnyCapacity) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random{seed};
    const int producers = 1 + static_cast<int>(random() % 4);
    const int items = static_cast<int>(random() % 500);
    Queue<std::pair<int, int>> queue{1 + random() % 8};
    const std::jthread feeding{[&] {
      std::vector<std::jthread> threads(producers);
      for (int producer = 0; producer < producers; ++producer) {
        threads[producer] = std::jthread{[&, producer] {
          for (int i = 0; i < items; ++i) queue.push({producer, i});
        }};
      }
      threads.clear();
      queue.close();
    }};
    std::vector<int> next(producers);
    while (const auto item = queue.pop()) EXPECT_EQ(item->second, next[item->first]++);
    EXPECT_EQ(next, std::vector<int>(producers, items)) << "seed " << seed;
  }
}

TEST(Queue, CancellingFreesAProducerAndDropsWhatWaits) {
  Queue<int> queue{1};
  queue.push(1);
  const std::jthread producer{[&] { EXPECT_FALSE(queue.push(2)); }};
  queue.cancel();
  EXPECT_EQ(queue.pop(), std::nullopt);
}

TEST(Queue, ClosingKeepsWhatWaits) {
  Queue<int> queue{2};
  queue.push(1);
  queue.close();
  EXPECT_EQ(queue.try_pop_if([](int item) { return item == 2; }), std::nullopt);
  EXPECT_EQ(queue.pop(), 1);
  EXPECT_EQ(queue.pop(), std::nullopt);
}

TEST(ThreadPool, CoversEachItemOnce) {
  ThreadPool pool{4};
  for (int count = 0; count < 300; count += 7) {
    std::vector<int> visits(count);
    pool.run(count, 1 + count % 5, [&](int begin, int end, int) {
      for (int i = begin; i < end; ++i) ++visits[i];
    });
    EXPECT_EQ(visits, std::vector<int>(count, 1));
  }
}

}  // namespace
}  // namespace flowtrack::test
