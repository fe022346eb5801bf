#pragma once

// The code that stands in for an allocator's functions. A hook passes its call on to one function, and tells the
// runtime what came or went. Hooks are never taken out again: with no heap profile under way, they only pass calls on.

#include "runtime/engines/heap/hooks/allocator_functions.h"
#include "runtime/engines/heap/hooks_link.h"

#pragma GCC visibility push(hidden)
namespace profrt::heap {

extern "C" constinit HooksLink profrt_hooks_link;

struct Target {
  Signature signature;
  std::uint8_t own_frames = 1;    ///< Between the program's and the allocator's, with the hook's own.
  std::uintptr_t function = 0;    ///< What the hook calls.
  std::uintptr_t visit_heap = 0;  ///< For Kind::destroy_heap.

  friend bool operator==(const Target&, const Target&) = default;
};

/// The address of a hook, or 0 if there are too few left. One caller at a time.
[[nodiscard]] std::uintptr_t hook_for(const Target& target) noexcept;
[[nodiscard]] bool is_hook(std::uintptr_t address) noexcept;

/// From now on, a block whose address is handed out again counts as freed.
void expect_unseen_frees() noexcept;

[[nodiscard]] HookThread& own_hook_thread() noexcept;
/// See HooksLink.
[[nodiscard]] bool has_counted(const void* block, std::size_t size) noexcept;

}  // namespace profrt::heap
#pragma GCC visibility pop
