#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/arch/registers.h"
#include "runtime/unwind/plain_walk.h"

namespace profrt::unwind {

inline constexpr std::size_t no_frame_limit = SIZE_MAX;

/// Takes a walk on from where PlainWalk::run stopped. `innermost` has the registers of its first frame.
[[nodiscard]] format::WalkEnd walk_on(PlainWalk& walk, const Environment& environment, os::AddressRange stack,
                                      const arch::Registers& innermost) noexcept;

/// Walks from `start` to the thread's entry, and leaves the result in `trace`. `stack` is the part of the thread's own
/// stack that is known to be readable; any other address is checked before it is read. Signal-safe.
///
/// `start` is an mcontext_t, an arch::CallFrame, or anything else that gives a Cursor and arch::Registers.
template <typename Start>
[[gnu::always_inline]] inline void walk(Trace& trace, const Environment& environment, os::AddressRange stack,
                                        const Start& start, std::size_t max_frames = no_frame_limit) noexcept {
  PlainWalk plain(trace, environment, stack, max_frames, Cursor::at(start));
  plain.check_previous_walk();
  const bool met = !plain.cursor.pc.is_exact() && stack.contains(plain.cursor.sp) && plain.run(stack);
  plain.finish(met ? format::WalkEnd::root : walk_on(plain, environment, stack, arch::Registers(start)));
}

}  // namespace profrt::unwind
