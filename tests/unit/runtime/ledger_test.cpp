#include <doctest/doctest.h>

#include <random>

#include "runtime/sampler/ledger.h"

namespace profrt::sampler {
namespace {

constexpr std::uint64_t ms = 1'000'000;
constexpr std::uint64_t tick = 4 * ms;

Ledger opened() {
  Ledger ledger;
  ledger.open({}, ms, tick);
  return ledger;
}

TEST_CASE("with ticks alone a sample takes all the time since the last") {
  Ledger ledger = opened();
  const Charge first = ledger.on_tick({3 * ms, tick, tick}, false);
  const Charge second = ledger.on_tick({8 * ms, 2 * tick, 2 * tick}, false);
  CHECK((first.is_first && !second.is_first));
  CHECK(first.stack_ns == 3 * ms);
  CHECK(second.stack_ns == 5 * ms);
  CHECK(ledger.close(9 * ms) == ms);
}

TEST_CASE("time in the kernel goes to the tick that lands there, not to the next perf sample") {
  Ledger ledger = opened();
  CHECK(ledger.on_perf(4 * ms).stack_ns == ms);
  CHECK(ledger.on_tick({4 * ms, tick, tick}, true).stack_ns == 0);
  CHECK(ledger.on_tick({8 * ms, tick, 2 * tick}, true).stack_ns == 7 * ms);
}

TEST_CASE("time with the signal blocked is not charged to the place that unblocks it") {
  for (const bool perf_is_running : {false, true}) {
    const Charge charge = opened().on_tick({100 * ms, 100 * ms, 100 * ms}, perf_is_running);
    CHECK(charge.stack_ns == 0);
    CHECK(charge.unsampled_ns == 100 * ms);
  }
}

TEST_CASE("a perf clock that runs while the processor is taken away invents at most one period") {
  Ledger ledger = opened();
  std::uint64_t charged = 0;
  for (int signal = 0; signal < 50; ++signal) charged += ledger.on_perf(10 * ms).stack_ns;
  CHECK(charged == 11 * ms);
}

TEST_CASE("charges add up to the thread's time, and the kernel gets its share") {
  for (const unsigned kernel_percent : {0, 10, 50, 90}) {
    CAPTURE(kernel_percent);
    std::mt19937 random(kernel_percent);
    Ledger ledger = opened();
    CpuReading now;
    std::uint64_t by_perf = 0;
    std::uint64_t by_ticks = 0;
    constexpr std::uint64_t step = ms / 2;
    while ((now.exact += step) < 20'000 * ms) {
      const bool is_in_kernel = random() % 100 < kernel_percent;
      if (now.exact % ms == 0 && !is_in_kernel) by_perf += ledger.on_perf(now.exact).stack_ns;
      if (now.exact % tick != step) continue;
      now.all_ticks += tick;
      now.user_ticks += is_in_kernel ? 0 : tick;
      by_ticks += ledger.on_tick(now, true).stack_ns;
    }
    CHECK(by_perf + by_ticks + ledger.close(now.exact) == now.exact);
    CHECK(std::abs(100.0 * static_cast<double>(by_ticks) / static_cast<double>(now.exact) - kernel_percent) < 2);
  }
}

}  // namespace
}  // namespace profrt::sampler
