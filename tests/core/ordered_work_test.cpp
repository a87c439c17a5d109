#include "core/ordered_work.hpp"

#include <gtest/gtest.h>

namespace flowtrack::test {
namespace {

TEST(OrderedWork, GivesResultsAndErrorsInOrderThoughTasksEndOutOfIt) {
  std::promise<void> second_has_run;
  OrderedWork<int> work{2};
  work.push([&](int) {
    second_has_run.get_future().wait();
    return 1;
  });
  work.push([&](int) -> int {
    second_has_run.set_value();
    throw std::range_error{"second"};
  });
  work.push_ready(3);
  EXPECT_TRUE(work.full());
  EXPECT_EQ(work.pop(), 1);
  EXPECT_THROW(work.pop(), std::range_error);
  EXPECT_EQ(work.pop(), 3);
  EXPECT_TRUE(work.empty());
}

}  // namespace
}  // namespace flowtrack::test
