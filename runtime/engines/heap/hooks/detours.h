#pragma once

#include "runtime/engines/heap/hooks/allocator.h"

#pragma GCC visibility push(hidden)
namespace profrt::heap {

enum class Detoured : std::uint8_t {
  none,
  some,  ///< All that free a block, so none shows as a leak.
  all,
};

/// Hooks functions that are called directly, by putting a jump in place of their first instructions. No other thread
/// may exist, since one could be in the middle of those. `name_code` is told of the new code that this takes.
[[nodiscard]] Detoured add_detours(Allocator& allocator, void (*name_code)(os::AddressRange) noexcept) noexcept;

[[nodiscard]] bool has_detours(Allocator& allocator) noexcept;

}  // namespace profrt::heap
#pragma GCC visibility pop
