#pragma once

#include <cstdint>

#include "runtime/lean/interpreter.h"
#include "runtime/sampler/interpreted_stack.h"
#include "runtime/sampler/recorder.h"
#include "runtime/sampler/thread_context.h"
#include "runtime/unwind/walker.h"

namespace profrt::sampler {

/// What taking a stack needs of the process.
struct StackSources {
  CodeMap& code;
  lean::Interpreter& lean;
  Recorder& recorder;
};

/// A thread's whole stack at one moment: its native frames, and an interpreter's among them. Signal-safe.
class StackCapture {
 public:
  /// The thread is the caller, or is asleep. See unwind::walk for `start`.
  template <typename Start>
  void take(StackSources sources, ThreadContext& thread, const Start& start, bool is_other_thread = false) noexcept {
    const std::uintptr_t sp = unwind::Cursor::at(start).sp;
    // Another thread may wake and free its fiber's stack.
    const sys::AddressRange stack = is_other_thread ? thread.bounds.reach(sp) : thread.stack_around(sp);
    unwind::Environment environment = sources.code.environment();
    environment.is_other_thread = is_other_thread;
    unwind::walk(native_, environment, stack, start);
    complete(sources, thread, is_other_thread, stack);
  }

  [[nodiscard]] const unwind::Trace& native() const noexcept { return native_; }
  [[nodiscard]] const InterpretedStack& interpreted() const noexcept { return interpreted_; }
  [[nodiscard]] format::WalkEnd end() const noexcept { return end_; }

 private:
  void complete(StackSources sources, const ThreadContext& thread, bool is_other_thread,
                sys::AddressRange stack) noexcept;
  void add_lean_frames(StackSources sources, bool is_other_thread, sys::AddressRange stack) noexcept;

  format::WalkEnd end_ = format::WalkEnd::root;
  unwind::Trace native_;
  InterpretedStack interpreted_;
};

}  // namespace profrt::sampler
