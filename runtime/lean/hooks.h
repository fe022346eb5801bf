#pragma once

#include <cstdint>
#include <span>

#include "runtime/os/memory.h"

namespace profrt::lean {

struct Hook {
  /// Of one of Lean's functions, or 0. Once that is hooked, this is what to call in its place.
  std::uintptr_t* address;
  std::uintptr_t replacement;
};

/// Lean's code calls its runtime directly, so this changes the functions' first instructions. They must be in one
/// module, and no other thread may be running them. Returns the new code that it takes, or nothing if none is hooked.
[[nodiscard]] os::AddressRange install(std::span<const Hook> hooks) noexcept;

}  // namespace profrt::lean
