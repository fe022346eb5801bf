#pragma once

#include "runtime/include/profrt.h"
#include "runtime/sampler/interpreted_stack.h"
#include "runtime/unwind/trace.h"

namespace profrt::sampler {

/// Adds the frames of profrt_frame_push to `stack`, each inside the native frame of `trace` that pushed it. The list is
/// the program's, and may dangle after a longjmp, so nothing in it is read unchecked. False if a name found no room.
/// Signal-safe.
[[nodiscard]] bool add_pushed_frames(const profrt_frame* innermost, const unwind::Trace& trace,
                                     unwind::CheckedMemory memory, log::NameTable& functions,
                                     InterpretedStack& stack) noexcept;

}  // namespace profrt::sampler
