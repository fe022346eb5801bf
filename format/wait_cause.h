#pragma once

#include <cstdint>

namespace profrt::format {

/// What the kernel showed of a thread that was off the processor. It is the same on every CPU, unlike the number of a
/// system call. Files hold these numbers, so add causes at the end.
enum class WaitCause : std::uint8_t {
  unknown,    ///< It may have been blocked, or ready to run.
  run_queue,  ///< It was ready to run.
  other,      ///< It was blocked, in none of the following.
  page_fault,
  futex,
  kernel_lock,  ///< A file lock, a System V semaphore, or a futex with priority inheritance.
  sleep,
  signal,
  child,
  poll,  ///< Several descriptors, or one that carries events.
  file,
  socket,
  pipe,    ///< Or a message queue.
  device,  ///< A character device, such as a terminal.
  count,
};

/// A sample's flags hold its cause from this bit up.
inline constexpr unsigned wait_cause_shift = 10;
inline constexpr unsigned wait_cause_mask = 0x3f;

}  // namespace profrt::format
