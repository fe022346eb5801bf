#pragma once

// See arch/system_interface.h.

#include <linux/audit.h>
#include <sys/syscall.h>

#include <cstdint>

#include "runtime/arch/kernel_sigaction.h"

namespace profrt::arch {

inline constexpr std::uint32_t audit_architecture = AUDIT_ARCH_X86_64;
/// SA_RESTORER.
inline constexpr int libcs_action_flags = 0x04000000;

[[nodiscard]] constexpr bool is_fork(long number) noexcept { return number == SYS_fork; }

}  // namespace profrt::arch
