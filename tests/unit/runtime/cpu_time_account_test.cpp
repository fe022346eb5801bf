#include <doctest/doctest.h>

#include <random>

#include "runtime/engines/cpu/cpu_time_account.h"

namespace profrt::cpu {
namespace {

constexpr std::uint64_t ms = 1'000'000;
constexpr std::uint64_t tick = 4 * ms;

CpuTimeAccount opened() {
  CpuTimeAccount account;
  account.open({}, ms, tick);
  return account;
}

TEST_CASE("with ticks alone a sample takes all the time since the last") {
  CpuTimeAccount account = opened();
  const SampleWeight first = account.on_tick({3 * ms, tick, tick}, false);
  const SampleWeight second = account.on_tick({8 * ms, 2 * tick, 2 * tick}, false);
  CHECK((first.is_first && !second.is_first));
  CHECK(first.stack_ns == 3 * ms);
  CHECK(second.stack_ns == 5 * ms);
  CHECK(account.flush(9 * ms) == ms);
}

TEST_CASE("time in the kernel goes to the tick that lands there, not to the next perf sample") {
  CpuTimeAccount account = opened();
  CHECK(account.on_perf(4 * ms).stack_ns == ms);
  CHECK(account.on_tick({4 * ms, tick, tick}, true).stack_ns == 0);
  CHECK(account.on_tick({8 * ms, tick, 2 * tick}, true).stack_ns == 7 * ms);
}

TEST_CASE("time with the signal blocked is not charged to the place that unblocks it") {
  for (const bool perf_is_running : {false, true}) {
    const SampleWeight charge = opened().on_tick({100 * ms, 100 * ms, 100 * ms}, perf_is_running);
    CHECK(charge.stack_ns == 0);
    CHECK(charge.unsampled_ns == 100 * ms);
  }
}

TEST_CASE("a thread whose bursts happen to meet many ticks keeps its stack") {
  CpuTimeAccount account;
  account.open({}, 10 * ms, 10 * ms);
  CHECK(account.on_tick({11 * ms, 7 * tick, 7 * tick}, false).stack_ns == 11 * ms);
}

TEST_CASE("kernel time that no tick lands in is given up, unless a tick's signal is on its way") {
  CpuTimeAccount account = opened();
  CHECK_FALSE(account.is_overdue(8 * tick));
  CHECK(account.is_overdue(9 * tick));
  CHECK(account.take_missed({9 * tick, 0, tick}) == 0);
  CHECK(account.take_missed({9 * tick, 0, 0}) == 9 * tick);
  CHECK(account.flush(9 * tick) == 0);
}

TEST_CASE("a perf clock that runs while the processor is taken away invents at most one period") {
  CpuTimeAccount account = opened();
  std::uint64_t charged = 0;
  for (int signal = 0; signal < 50; ++signal) charged += account.on_perf(10 * ms).stack_ns;
  CHECK(charged == 11 * ms);
}

TEST_CASE("charges add up to the thread's time, and the kernel gets its share") {
  for (const unsigned kernel_percent : {0, 10, 50, 90}) {
    CAPTURE(kernel_percent);
    std::mt19937 random(kernel_percent);
    CpuTimeAccount account = opened();
    CpuReading now;
    std::uint64_t by_perf = 0;
    std::uint64_t by_ticks = 0;
    constexpr std::uint64_t step = ms / 2;
    while ((now.exact += step) < 20'000 * ms) {
      const bool is_in_kernel = random() % 100 < kernel_percent;
      if (now.exact % ms == 0 && !is_in_kernel) by_perf += account.on_perf(now.exact).stack_ns;
      if (now.exact % tick != step) continue;
      now.all_ticks += tick;
      now.user_ticks += is_in_kernel ? 0 : tick;
      by_ticks += account.on_tick(now, true).stack_ns;
    }
    CHECK(by_perf + by_ticks + account.flush(now.exact) == now.exact);
    CHECK(std::abs(100.0 * static_cast<double>(by_ticks) / static_cast<double>(now.exact) - kernel_percent) < 2);
  }
}

}  // namespace
}  // namespace profrt::cpu
