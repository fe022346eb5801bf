#pragma once

// See arch/detour.h.

#include <cstddef>
#include <cstdint>

namespace profrt::arch {

/// At most: a landing pad, and a jump of three instructions.
inline constexpr std::size_t jump_size = 16;
inline constexpr std::size_t detour_size = 192;
inline constexpr std::uintptr_t detour_reach = INT32_MAX;

}  // namespace profrt::arch
