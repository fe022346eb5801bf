#pragma once

// Rules from machine code. Each CPU implements this.

#include <cstdint>
#include <optional>

#include "runtime/unwind/checked_memory.h"
#include "runtime/unwind/cursor.h"
#include "runtime/unwind/dwarf/eh_frame.h"
#include "runtime/unwind/rule.h"

namespace profrt::unwind {

/// What to make of a way through a function that does not end in a return.
enum class InferenceMode : std::uint8_t {
  strict,      ///< Nothing.
  tail_calls,  ///< A jump that follows an epilogue is as good as a return.
  switches,    ///< That, and any other computed jump leads to the code that follows it, as a switch's does.
};

/// The rule for code that has no unwind information, found by reading on from `pc` to a return and adding up what the
/// instructions on the way do to the stack and frame pointers. Of kind `none` if no return is within reach, and of kind
/// `general` if the frame has no fixed size and the frame pointer does not point at it. Signal-safe.
[[nodiscard]] Rule infer_rule(std::uintptr_t pc, InferenceMode mode, CheckedMemory& memory) noexcept;

/// The caller by such a `general` rule, if the function keeps its caller's stack pointer in its frame or in one of
/// `registers`. Signal-safe.
[[nodiscard]] std::optional<Cursor> step_by_saved_cfa(Cursor frame, Rule rule, const arch::Registers& registers,
                                                      CheckedMemory& stack) noexcept;

/// The rule that the nearest prologue before `pc` implies, if it makes a frame of fixed size. A JIT compiler leaves out
/// the parts of a function that have not run yet, so a hot loop may have no way to a return. Signal-safe.
[[nodiscard]] Rule rule_by_prologue(std::uintptr_t pc, CheckedMemory& memory) noexcept;

/// `described`, the unwind table's rule for an instruction of `function` that was interrupted, or the true one where
/// the code nearby shows that to be out of date. Only a CPU with a link register implements this. Signal-safe.
[[nodiscard]] Rule correct_interrupted_rule(Rule described, const Fde& function, std::uintptr_t pc,
                                            CheckedMemory& memory) noexcept;

}  // namespace profrt::unwind
