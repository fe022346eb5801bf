#include "runtime/base/rcu.h"

#include <doctest/doctest.h>

#include <optional>

#include "tests/unit/runtime/in_parallel.h"

namespace profrt::base {
namespace {

TEST_CASE("a grace period lasts as long as a reader from before it") {
  Rcu rcu;
  std::optional<Rcu::ReadLock> reader(rcu);
  Rcu::GracePeriod period;
  CHECK(period.is_over(rcu));
  period.begin();
  CHECK(!period.is_over(rcu));
  reader.reset();
  CHECK(period.is_over(rcu));
  reader.emplace(rcu);
  CHECK(period.is_over(rcu));
}

TEST_CASE("no reader sees an object after its grace period") {
  Rcu rcu;
  std::array<int, 2> objects{1, 0};
  std::atomic<int*> published = objects.data();
  std::atomic<bool> is_done = false;
  std::atomic<int> retired_seen = 0;
  tests::in_parallel(4, [&](unsigned number) {
    for (; number != 0 && !is_done; std::this_thread::yield()) {
      const Rcu::ReadLock lock(rcu);
      const int* const object = published.load();
      for (int look = 0; look < 50; ++look) retired_seen += *object == 0 ? 1 : 0;
    }
    for (int round = 1; number == 0 && round <= 300; ++round) {
      objects[round % 2] = 1;
      int* const old = published.exchange(&objects[round % 2]);
      Rcu::GracePeriod period;
      for (period.begin(); !period.is_over(rcu);) std::this_thread::yield();
      *old = 0;
      std::this_thread::yield();
    }
    is_done = true;
  });
  CHECK(retired_seen == 0);
}

}  // namespace
}  // namespace profrt::base
