#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/arch/registers.h"
#include "runtime/unwind/fast_path.h"

namespace profrt::unwind {

inline constexpr std::size_t no_frame_limit = SIZE_MAX;

/// Takes a walk on from where FastPath::run stopped. `innermost` has the registers of its first frame.
[[nodiscard]] format::WalkEnd walk_slow_path(FastPath& walk, const Environment& environment, os::AddressRange stack,
                                             const arch::Registers& innermost) noexcept;

/// Walks from `start` to the thread's entry, and leaves the result in `trace`. `stack` is the part of the thread's own
/// stack that is known to be readable; any other address is checked before it is read. Signal-safe.
///
/// `start` is an mcontext_t, an arch::CallFrame, or anything else that gives a Cursor and arch::Registers.
template <typename Start>
[[gnu::always_inline]] inline void walk(Trace& trace, const Environment& environment, os::AddressRange stack,
                                        const Start& start, std::size_t max_frames = no_frame_limit) noexcept {
  FastPath fast(trace, environment, stack, max_frames, start);
  fast.check_previous_walk();
  const bool is_done = !fast.cursor.pc.is_exact() && stack.contains(fast.cursor.sp) && fast.run(stack);
  fast.finish(is_done ? format::WalkEnd::root : walk_slow_path(fast, environment, stack, arch::Registers(start)));
}

}  // namespace profrt::unwind
