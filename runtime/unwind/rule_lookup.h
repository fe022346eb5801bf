#pragma once

// From an address to its rule, through the cache. All of it is signal-safe.

#include <optional>

#include "runtime/unwind/cursor.h"
#include "runtime/unwind/dwarf/cfi.h"
#include "runtime/unwind/environment.h"

namespace profrt::unwind {

/// The row in one word, if it fits; else of kind `general`.
[[nodiscard]] Rule compact_rule(const Row& row, bool is_signal_frame) noexcept;

/// Decodes the rule for `pc` from its module's tables, and caches it.
[[nodiscard]] Rule decode_rule(const Environment& environment, CodeAddress pc) noexcept;

/// The rule that the machine code at `pc` implies, whatever the tables say. `image` is null for generated code.
/// With `is_speculative`, ways through the code count that may not be real.
[[nodiscard]] Rule inferred_rule(const Environment& environment, const os::CodeImage* image, CodeAddress pc,
                                 bool is_speculative = false) noexcept;

}  // namespace profrt::unwind
