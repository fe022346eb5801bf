#include "runtime/os/time.h"

#include <sys/auxv.h>

#include <atomic>

#include "runtime/arch/cpu.h"
#include "runtime/libc/loader.h"
#include "runtime/os/dynamic_section.h"

namespace profrt::os {
namespace {

using ClockFunction = int (*)(clockid_t, timespec*);

int clock_by_system_call(clockid_t clock, timespec* time) noexcept {
  return static_cast<int>(os::syscall(SYS_clock_gettime, clock, time));
}

ClockFunction find_clock_function() noexcept {
  const auto vdso = libc::vdso_image();
  void* function = vdso ? DynamicSection(*vdso).find_symbol(arch::vdso_clock_gettime) : nullptr;
  return function != nullptr ? reinterpret_cast<ClockFunction>(function) : clock_by_system_call;
}

constinit std::atomic<bool> is_fine_clock_distrusted{false};

}  // namespace

void distrust_fine_clock() noexcept { is_fine_clock_distrusted = true; }

std::uint64_t monotonic_ns() noexcept {
  static constinit std::atomic<ClockFunction> known{nullptr};
  ClockFunction function = known.load(std::memory_order_relaxed);
  if (function == nullptr) known.store(function = find_clock_function(), std::memory_order_relaxed);
  timespec time{};
  if (!is_fine_clock_distrusted.load(std::memory_order_relaxed)) [[likely]] {
    function(CLOCK_MONOTONIC, &time);
  } else if (clock_by_system_call(CLOCK_MONOTONIC, &time) != 0) {
    function(CLOCK_MONOTONIC_COARSE, &time);
  }
  return to_ns(time);
}

std::uint64_t RecentTime::now_ns() noexcept {
  if (is_fine_clock_distrusted.load(std::memory_order_relaxed)) return monotonic_ns();
  const std::uint64_t cycles = arch::cycle_counter();
  if (cycles - cycles_ < arch::cycles_in_a_moment) return ns_;
  cycles_ = cycles;
  return ns_ = monotonic_ns();
}

}  // namespace profrt::os
