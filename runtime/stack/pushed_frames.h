#pragma once

#include "runtime/include/profrt.h"
#include "runtime/stack/function_table.h"
#include "runtime/stack/interpreted_stack.h"
#include "runtime/unwind/trace.h"

namespace profrt::stack {

/// Adds the frames of profrt_frame_push to `stack`, each inside the native frame of `trace` that pushed it. The list is
/// the program's, and may dangle after a longjmp, so nothing in it is read unchecked. Signal-safe.
void add_pushed_frames(const profrt_frame* innermost, const unwind::Trace& trace, unwind::CheckedMemory memory,
                       FunctionTable functions, InterpretedStack& stack) noexcept;

}  // namespace profrt::stack
