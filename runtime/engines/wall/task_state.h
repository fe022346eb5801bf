#pragma once

// Another thread of this process, as /proc shows it.

#include <ucontext.h>

#include <cstdint>

namespace profrt::wall {

enum class ThreadState : std::uint8_t {
  ready,  ///< Running, or waiting for a processor.
  asleep,
  unreadable,
};

/// If the thread is asleep, `registers` gets its pc, its stack pointer and its system call's arguments. The kernel
/// shows no others.
[[nodiscard]] ThreadState read_state(std::uint32_t tid, mcontext_t& registers) noexcept;

}  // namespace profrt::wall
