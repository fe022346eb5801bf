#pragma once

// The parts of the kernel's interface whose shape differs between CPUs. Each one's cpu_system_interface.h defines:
//
//   audit_architecture   The `arch` that a seccomp filter sees.
//   KernelSigaction      The argument of rt_sigaction, with `to_libc` and `from_libc`.
//   libcs_action_flags   What libc's sigaction adds to the flags of every action.
//   is_fork(number)      Whether that is the number of a plain fork, which some CPUs lack.

#include "cpu_system_interface.h"

#pragma GCC visibility push(hidden)
extern "C" {

/// Our definition of libc's `syscall`, whichever the linker chose for that name. It leaves every argument and the stack
/// as they are, and jumps to the function that `profrt_route_syscall` returns.
long profrt_own_syscall(long number, ...) noexcept;
void* profrt_route_syscall(long number, long first, long second) noexcept;
/// As libc's `syscall`, for a static program. It ends in `profrt_set_errno` if the call fails.
long profrt_plain_syscall(long number, ...) noexcept;
long profrt_set_errno(long result) noexcept;
}
#pragma GCC visibility pop
