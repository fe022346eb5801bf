#pragma once

namespace profrt::arch {

/// This CPU has only the system calls that all have.
[[nodiscard]] constexpr long common_call_like(long number) noexcept { return number; }

}  // namespace profrt::arch
