#pragma once

// See arch/system_interface.h.

#include <linux/audit.h>

#include <cstdint>

#include "runtime/arch/kernel_sigaction.h"

namespace profrt::arch {

inline constexpr std::uint32_t audit_architecture = AUDIT_ARCH_AARCH64;
/// A handler returns to the vDSO.
inline constexpr int libcs_action_flags = 0;

[[nodiscard]] constexpr bool is_fork(long) noexcept { return false; }

}  // namespace profrt::arch
