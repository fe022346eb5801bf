#pragma once

// See arch/detour.h.

#include <cstddef>
#include <cstdint>

namespace profrt::arch {

inline constexpr std::size_t jump_size = 5;
inline constexpr std::size_t detour_size = 96;
inline constexpr std::uintptr_t detour_reach = INT32_MAX;

}  // namespace profrt::arch
