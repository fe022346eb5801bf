#pragma once

#include <cstdint>

namespace profrt::libc {

/// The CPU time that this process had used before it became this program. A process keeps its CPU clocks across exec,
/// so they start with the time of whatever launched the program that way: cargo, a shell, Python. The answer may be too
/// small, and is never too large. Call it from a constructor.
[[nodiscard]] std::uint64_t launcher_cpu_ns() noexcept;

}  // namespace profrt::libc
