#pragma once

#include <cstdint>

#include "runtime/include/profrt.h"
#include "runtime/libc/process.h"
#include "runtime/os/proc.h"
#include "runtime/unwind/stack_bounds.h"

namespace profrt::stack {

/// What is known of a thread's stacks whether or not it is being sampled. It lives in static TLS. Signal-safe.
struct ThreadStacks {
  unwind::StackBounds bounds;
  profrt_fiber* fiber = nullptr;       ///< Null on the thread's own stack.
  profrt_frame* frames = nullptr;      ///< The innermost of the running stack.
  profrt_frame* own_frames = nullptr;  ///< Those of the thread's own stack, while a fiber runs.

  /// Call on the thread itself.
  void find_top(std::uintptr_t initial_sp) noexcept {
    const bool is_main = initial_sp != 0 && os::thread_id() == os::process_id();
    bounds.set_top(is_main ? initial_sp + 8 : libc::thread_stack_top(), is_main ? 0 : libc::thread_stack_floor());
  }

  [[nodiscard]] os::AddressRange fiber_stack() const noexcept {
    if (fiber == nullptr) return {};
    return {reinterpret_cast<std::uintptr_t>(fiber->low), reinterpret_cast<std::uintptr_t>(fiber->high)};
  }

  /// The range to trust in a walk that starts at `sp`.
  [[nodiscard, gnu::always_inline]] os::AddressRange stack_around(std::uintptr_t sp) noexcept {
    return fiber_stack().contains(sp) ? fiber_stack() : bounds.reach(sp);
  }
};

}  // namespace profrt::stack
