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

}  // namespace

std::uint64_t monotonic_ns() noexcept {
  static constinit std::atomic<ClockFunction> known{nullptr};
  ClockFunction function = known.load(std::memory_order_relaxed);
  if (function == nullptr) known.store(function = find_clock_function(), std::memory_order_relaxed);
  timespec time{};
  function(CLOCK_MONOTONIC, &time);
  return to_ns(time);
}

}  // namespace profrt::os
