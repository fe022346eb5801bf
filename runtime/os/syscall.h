#pragma once

#include "runtime/arch/syscall.h"

namespace profrt::os {

/// Every system call of the runtime's. Returns the kernel's result, a negative error number on failure. Unlike libc's
/// wrappers it leaves errno alone, is no cancellation point and cannot be intercepted. Signal-safe.
template <typename... Arguments>
inline long syscall(long number, Arguments... arguments) noexcept {
  return arch::syscall(number, arguments...);
}

}  // namespace profrt::os
