#pragma once

// Recognizing calls in machine code. Each CPU implements this.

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

/// Whether the code at `address` is a trampoline that calls sigreturn. Not every runtime gives its own copy unwind
/// information. Signal-safe.
[[nodiscard]] bool is_sigreturn(std::uintptr_t address, CheckedMemory& memory) noexcept;

/// Whether `return_address` is in the new thread's half of musl's clone, which is the first frame there and has no
/// unwind table to say so. Only a CPU with a port to musl implements this. Signal-safe.
[[nodiscard]] bool is_in_clone(std::uintptr_t return_address, CheckedMemory& memory) noexcept;
/// Whether the code there calls another function with the result at once, as in `exit(main())`. The same holds of it.
[[nodiscard]] bool passes_result_on(std::uintptr_t return_address, CheckedMemory& memory) noexcept;

}  // namespace profrt::unwind
