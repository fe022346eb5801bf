#pragma once

// What the kernel pushes to deliver a signal. Each CPU defines arch::SignalFrame, an aggregate of the handler's `info`
// and `context` arguments, with these members. All are signal-safe.
//
//   interrupted_sp()   The stack pointer of the code that the signal interrupted.
//   handler_cfa()      That of a handler that the kernel itself has called with this frame.
//   low(), high()      The bounds of all that the kernel pushed.
//   distance_to(top)   How far the frame must move to end just below `top` with its alignment kept, modulo 2^64.
//   copy(distance)     A copy, that far away, which sigreturn accepts in place of this frame.
//
// It also defines `smallest_signal_stack`, the least size that sigaltstack accepts, and `flags_for_context`, those
// that an action needs for its handler to be given `info` and `context`.

#include "cpu_signal_frame.h"
