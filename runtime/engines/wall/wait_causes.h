#pragma once

// What a blocked thread waits for.

#include <cstdint>

#include "format/wait_cause.h"

namespace profrt::wall {

/// By its system call, and the first two arguments of that. The thread's descriptors are looked up in /proc.
[[nodiscard]] format::WaitCause cause_of_call(std::uint32_t tid, long number, std::uint64_t first,
                                              std::uint64_t second) noexcept;

/// By the kernel's function in which it sleeps, which is all that some processes may see.
[[nodiscard]] format::WaitCause cause_of_kernel_function(std::uint32_t tid) noexcept;

}  // namespace profrt::wall
