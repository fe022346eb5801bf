#include "runtime/engines/cpu/rate_boost.h"

#include <doctest/doctest.h>

#include <functional>
#include <random>

namespace profrt::cpu {
namespace {

constexpr std::uint64_t ms = 1'000'000;
constexpr std::uint64_t tick = 4 * ms;

struct Thread {
  std::uint64_t kernel_percent;
  /// The stack that each tick sees, by its number; 0 in user code.
  std::function<std::uint32_t(std::uint64_t)> tick_stack;
  std::uint32_t call_stacks = 1;  ///< Its system calls are seen in so many, from 1 up.
};

/// How much of that time the thread is boosted.
std::uint64_t boosted_ms(const Thread& thread, std::uint64_t length_ms) {
  std::mt19937 random(1);
  RateBoost boost;
  boost.open(0, tick);
  bool is_on = false;
  std::uint64_t boosted_ns = 0;
  for (std::uint64_t number = 1; number * tick <= length_ms * ms; ++number) {
    boosted_ns += is_on ? tick : 0;
    boost.note_user_time(tick * (100 - thread.kernel_percent) / 100);
    boost.note_tick();
    if (const std::uint32_t stack = thread.tick_stack(number)) boost.note_kernel_stack(stack);
    if (random() % 32 < (is_on ? 8U : 1U)) boost.note_system_call(1 + random() % thread.call_stacks);
    if (boost.is_due(number * tick)) is_on = boost.review(number * tick);
  }
  return boosted_ns / ms;
}

std::uint32_t always_one(std::uint64_t) { return 1; }

TEST_CASE("a thread that is seldom in the kernel is never boosted") {
  CHECK(boosted_ms({15, [](std::uint64_t) { return 0; }, 2}, 60'000) == 0);
}

TEST_CASE("a thread whose ticks land all over is not boosted") {
  std::mt19937 random(1);
  CHECK(boosted_ms({50, [&](std::uint64_t) { return random() % 2 == 0 ? 0 : 1 + random() % 10; }, 10}, 60'000) == 0);
}

TEST_CASE("a thread whose ticks repeat is boosted") {
  CHECK(boosted_ms({50, [](std::uint64_t) { return 0; }, 2}, 2000) > 1000);
  CHECK(boosted_ms({60, [](std::uint64_t number) { return number % 4; }, 3}, 2000) > 1000);
}

TEST_CASE("a boost ends early if all calls have one stack") {
  CHECK(boosted_ms({98, always_one, 1}, 3000) < 600);
  CHECK(boosted_ms({98, always_one, 2}, 3000) > 1500);
}

TEST_CASE("boosts take a small part of a long run, also where the work keeps changing") {
  constexpr std::uint64_t length_ms = 320'000;
  for (const Thread& thread : {Thread{98, always_one, 2}, Thread{98, [](std::uint64_t n) { return 1 + n / 50; }, 9}}) {
    CHECK(boosted_ms(thread, length_ms) > length_ms / 32);
    CHECK(boosted_ms(thread, length_ms) < length_ms / 16 + 2200);
  }
}

TEST_CASE("the faster clock is in step with no cycle of the tick") {
  for (const std::uint64_t tick_ns : {1'000'000, 3'333'333, 4'000'000, 10'000'000}) {
    const std::uint64_t period_ns = RateBoost::fast_period_ns(970'000, tick_ns);
    REQUIRE((period_ns > 120'000 && period_ns < 160'000));
    for (std::uint64_t ticks = 1; ticks <= 8; ++ticks) {
      const std::uint64_t rest_ns = ticks * tick_ns % period_ns;
      CHECK(std::min(rest_ns, period_ns - rest_ns) > period_ns / 20);
    }
  }
  CHECK(RateBoost::fast_period_ns(100'000, tick) == 0);
}

}  // namespace
}  // namespace profrt::cpu
