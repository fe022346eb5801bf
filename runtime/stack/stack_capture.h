#pragma once

#include <cstdint>

#include "runtime/stack/code_map.h"
#include "runtime/stack/function_table.h"
#include "runtime/stack/interpreted_stack.h"
#include "runtime/stack/thread_stacks.h"
#include "runtime/unwind/trace.h"

namespace profrt::stack {

/// What taking a stack needs of the process.
struct StackSources {
  CodeMap& code;
  FunctionTable functions;
};

/// A thread's whole stack at one moment: its native frames, and an interpreter's among them. Signal-safe.
class StackCapture {
 public:
  /// The thread is the caller, or is asleep. Deep recursion becomes a recursion run where that can be done.
  void take(const StackSources& sources, ThreadStacks& thread, const mcontext_t& start,
            bool is_other_thread = false) noexcept;
  /// The caller's stack, with every frame listed.
  void take(const StackSources& sources, ThreadStacks& thread, const arch::CallFrame& start,
            std::size_t most_frames = SIZE_MAX) noexcept;

  [[nodiscard]] const unwind::Trace& native() const noexcept { return native_; }
  [[nodiscard]] const InterpretedStack& interpreted() const noexcept { return interpreted_; }
  [[nodiscard]] format::WalkEnd end() const noexcept { return end_; }
  /// Whether some stack has held frames of a Lean interpreter whose layout is unknown.
  [[nodiscard]] bool has_met_unknown_interpreter() const noexcept { return has_met_unknown_interpreter_; }

 private:
  /// Both are false if recursion runs hide what an interpreter's frames need.
  [[nodiscard]] bool complete(const StackSources& sources, const ThreadStacks& thread, bool is_other_thread,
                              os::AddressRange stack) noexcept;
  [[nodiscard]] bool add_lean_frames(const StackSources& sources, bool is_other_thread,
                                     os::AddressRange stack) noexcept;

  format::WalkEnd end_ = format::WalkEnd::root;
  bool has_met_unknown_interpreter_ = false;
  unwind::Trace native_;
  InterpretedStack interpreted_;
};

}  // namespace profrt::stack
