#pragma once

#include <cstdint>

namespace profrt::arch {

/// The counter by which glibc's loader times itself. It runs at a steady rate, whatever the process does.
[[nodiscard]] inline std::uint64_t cycle_counter() noexcept { return __builtin_ia32_rdtsc(); }

}  // namespace profrt::arch
