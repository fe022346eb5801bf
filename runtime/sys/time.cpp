#include "runtime/sys/time.h"

#include <sys/auxv.h>

#include <atomic>

#include "runtime/sys/elf_image.h"
#include "runtime/sys/loader.h"

namespace profrt::sys {
namespace {

using ClockFunction = int (*)(clockid_t, timespec*);

int clock_by_system_call(clockid_t clock, timespec* time) noexcept {
  return static_cast<int>(arch::syscall(SYS_clock_gettime, clock, time));
}

ClockFunction find_clock_function() noexcept {
  const auto vdso = vdso_image();
  void* function = vdso ? find_symbol_in(*vdso, "__vdso_clock_gettime") : nullptr;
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

}  // namespace profrt::sys
