#pragma once

#include <cstdint>
#include <optional>

#include "runtime/unwind/checked_memory.h"

namespace profrt::unwind {

struct CallSite {
  /// What was called, past any PLT stub. Unknown for a call through a register.
  std::optional<std::uintptr_t> target;
};

/// Whether a call instruction ends at `return_address`. Signal-safe.
[[nodiscard]] bool follows_call(std::uintptr_t return_address, CheckedMemory& memory) noexcept;

/// That call, if there is one. Signal-safe.
[[nodiscard]] std::optional<CallSite> call_before(std::uintptr_t return_address, CheckedMemory& memory) noexcept;

}  // namespace profrt::unwind
