#pragma once

// Writing down what a thread's CPU time was spent on. All of it is signal-safe.

#include <cstdint>

#include "runtime/engines/cpu/cpu_engine.h"

namespace profrt::cpu {

/// A handler that seems to have taken longer may have been preempted.
inline constexpr std::uint64_t plausible_handler_ns = 30'000;

/// One signal of a clock.
struct ClockSignal {
  bool is_perf;
  std::uint64_t now_ns;  ///< CLOCK_MONOTONIC.
  std::uint64_t cpu_ns;
  SampleWeight weight;
};

/// On the thread itself.
void record_sample(recording::Recording& recording, threads::Thread& thread, const ClockSignal& signal,
                   const mcontext_t& interrupted) noexcept;
/// Whether the recording is neither paused nor thinned. Only then are the next three written.
[[nodiscard]] bool is_keeping_every_sample(recording::Recording& recording) noexcept;
void record_missed_kernel_time(recording::Recording& recording, threads::Thread& thread, std::uint64_t ns) noexcept;
/// The perf clock that stood in for a thread's first tick expired in the kernel, so that sample has no stack.
void record_missed_first(recording::Recording& recording, threads::Thread& thread) noexcept;
/// A forked child's first period ran out in the kernel, and no signal came before its end. Makes its file.
void record_missed_period(recording::Recording& recording, threads::Thread& thread, std::uint64_t ns) noexcept;
/// Accounts for the time since the thread's last sample. `cpu_ns` is its clock now.
void record_remainder(recording::Recording& recording, threads::Thread& thread, std::uint64_t cpu_ns) noexcept;

}  // namespace profrt::cpu
