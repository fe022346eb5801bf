#pragma once

// What every allocator hook does, besides passing the call on.

#include "runtime/engines/heap/hooks_link.h"

#pragma GCC visibility push(hidden)
namespace profrt::heap {

struct HookThread {
  Countdown countdown;
  const void* last_block = nullptr;
  std::size_t last_size = 0;
};

[[gnu::tls_model("initial-exec")]] extern constinit thread_local HookThread hook_thread;
extern "C" constinit HooksLink profrt_hooks_link;

[[gnu::always_inline]] inline bool is_on() noexcept {
  return profrt_hooks_link.filter.load(std::memory_order_acquire) != nullptr;
}

/// Always inlined: the runtime leaves exactly one frame, the hook's, off the stack.
[[gnu::always_inline]] inline void* note_allocation(void* block, std::size_t size) noexcept {
  hook_thread.last_block = block;
  hook_thread.last_size = size;
  if (block != nullptr && hook_thread.countdown.take(size)) [[unlikely]]
    profrt_hooks_link.allocated(block, size);
  return block;
}

/// Returns whether the runtime was told.
[[gnu::always_inline]] inline bool note_free(const void* block) noexcept {
  const LiveFilter* filter = profrt_hooks_link.filter.load(std::memory_order_acquire);
  if (filter == nullptr || block == nullptr || !filter->may_hold(block)) [[likely]]
    return false;
  profrt_hooks_link.freed(block);
  return true;
}

}  // namespace profrt::heap
#pragma GCC visibility pop
