#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>

#include <cstdint>
#include <span>

namespace profrt::sandbox {

using Program = std::span<const sock_filter>;

/// Runs a seccomp filter as the kernel would, and returns its SECCOMP_RET_ value. The kernel need not have accepted
/// the program yet: a step that it would reject gives SECCOMP_RET_KILL. Signal-safe.
[[nodiscard]] std::uint32_t run_filter(Program program, const seccomp_data& call) noexcept;

}  // namespace profrt::sandbox
