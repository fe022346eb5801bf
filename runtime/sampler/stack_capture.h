#pragma once

#include <cstdint>

#include "runtime/lean/interpreter.h"
#include "runtime/sampler/interpreted_stack.h"
#include "runtime/sampler/recorder.h"
#include "runtime/sampler/thread_context.h"
#include "runtime/unwind/trace.h"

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
  /// The thread is the caller, or is asleep. Deep recursion is folded where that can be done.
  void take(StackSources sources, ThreadContext& thread, const mcontext_t& start,
            bool is_other_thread = false) noexcept;
  /// The caller's stack, with every frame listed.
  void take(StackSources sources, ThreadContext& thread, const arch::CallFrame& start) noexcept;

  [[nodiscard]] const unwind::Trace& native() const noexcept { return native_; }
  [[nodiscard]] const InterpretedStack& interpreted() const noexcept { return interpreted_; }
  [[nodiscard]] format::WalkEnd end() const noexcept { return end_; }

 private:
  /// Both are false if folds hide what an interpreter's frames need.
  [[nodiscard]] bool complete(StackSources sources, const ThreadContext& thread, bool is_other_thread,
                              os::AddressRange stack) noexcept;
  [[nodiscard]] bool add_lean_frames(StackSources sources, bool is_other_thread, os::AddressRange stack) noexcept;

  format::WalkEnd end_ = format::WalkEnd::root;
  unwind::Trace native_;
  InterpretedStack interpreted_;
};

}  // namespace profrt::sampler
