#pragma once

// Clocks, in nanoseconds. All of it is signal-safe.

#include <cstdint>
#include <ctime>

#include "runtime/os/syscall.h"

namespace profrt::os {

inline constexpr std::uint64_t ns_per_second = 1'000'000'000;

[[nodiscard]] constexpr std::uint64_t to_ns(const timespec& time) noexcept {
  return static_cast<std::uint64_t>(time.tv_sec) * ns_per_second + static_cast<std::uint64_t>(time.tv_nsec);
}

[[nodiscard]] constexpr timespec to_timespec(std::uint64_t ns) noexcept {
  return {static_cast<time_t>(ns / ns_per_second), static_cast<long>(ns % ns_per_second)};
}

/// 0 if the clock cannot be read.
[[nodiscard]] inline std::uint64_t read_clock(clockid_t clock) noexcept {
  timespec time{};
  os::syscall(SYS_clock_gettime, clock, &time);
  return to_ns(time);
}

/// The kernel keeps three CPU clocks for a thread. Only `exact` is finer than the scheduler's tick.
enum class CpuClock : std::uint8_t { user_and_kernel_ticks = 0, user_ticks = 1, exact = 2 };

/// `tid` 0 is the calling thread.
[[nodiscard]] constexpr clockid_t thread_clock(CpuClock kind, std::uint32_t tid = 0) noexcept {
  constexpr unsigned per_thread = 4;
  return static_cast<clockid_t>(~tid << 3 | per_thread | static_cast<unsigned>(kind));
}

[[nodiscard]] inline std::uint64_t thread_cpu_ns() noexcept { return read_clock(CLOCK_THREAD_CPUTIME_ID); }
[[nodiscard]] inline std::uint64_t process_cpu_ns() noexcept { return read_clock(CLOCK_PROCESS_CPUTIME_ID); }

/// The length of the scheduler's tick.
[[nodiscard]] inline std::uint64_t tick_ns() noexcept {
  timespec resolution{};
  constexpr std::uint64_t usual = 4'000'000;
  if (os::syscall(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &resolution) != 0) return usual;
  // gVisor says a nanosecond of every clock, and counts CPU time in these.
  constexpr std::uint64_t slowest = 10'000'000;
  return to_ns(resolution) >= 100'000 ? to_ns(resolution) : slowest;
}

/// CLOCK_MONOTONIC, without a system call where the vDSO has it.
[[nodiscard]] std::uint64_t monotonic_ns() noexcept;
/// From now on that asks the kernel, or else reads the coarse clock: the vDSO's way to the fine one may be fatal.
void distrust_fine_clock() noexcept;

/// `monotonic_ns`, up to a few microseconds late, for events that come far more often than that. A true reading makes
/// the processor finish all that it has begun. One thread uses it at a time, and it may start as zeroed memory.
class RecentTime {
 public:
  [[nodiscard]] std::uint64_t now_ns() noexcept;

 private:
  std::uint64_t ns_;
  std::uint64_t cycles_;
};

}  // namespace profrt::os
