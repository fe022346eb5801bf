#pragma once

// Lean's interpreter has no hook and, in a stripped library, no symbols. But it keeps a vector of the functions that
// it is running, and each of them has one native frame to match:
//
//   native stack                       the interpreter's vector
//   with_interpreter   holds it        .
//   ...
//   eval_body          <-------------  main
//   eval_expr, call
//   eval_body          <-------------  sortAll
//   eval_expr
//   call               <-------------  List.mergeSort   (compiled: its own frames name it)
//   l_List_mergeSort, lean_apply_2, a closure's stub
//   eval_body          <-------------  sortAll._lam_0
//
// A closure from another environment gets an interpreter of its own, further in. So the reader counts those frames from
// the inside out, until it meets a native frame that holds a vector of that length. All of this is private to Lean, and
// nothing is reported unless the two sides agree.

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "runtime/lean/landmarks.h"
#include "runtime/lean/names.h"
#include "runtime/os/memory.h"
#include "runtime/unwind/trace.h"

namespace profrt::lean {

/// Receives interpreted frames, innermost first.
struct FrameSink {
  Interner intern;
  /// `native_frame` is the index in the trace of the native frame that runs the function, and never decreases.
  void (*add)(void* context, std::uint32_t function, std::size_t native_frame) noexcept;
  void* context;
  NameIds& ids;  ///< Remembers what `intern` has answered.
};

enum class Reading : unsigned char {
  done,            ///< The sink has every frame; none if the thread is not interpreting.
  torn,            ///< The interpreter was in the middle of a change. What the sink has must be discarded.
  unknown_layout,  ///< The thread is interpreting, but this build's frames cannot be read. Likewise.
};

/// Reads the call stack of Lean's interpreter, which runs `lean --run`, `#eval` and tactics. Zeroed memory is one that
/// has found no Lean.
class Interpreter {
 public:
  /// Looks for Lean in the program and the loaded libraries.
  void find() noexcept;

  [[nodiscard]] bool is_present() const noexcept { return !neighbourhood_.empty(); }

  /// `trace` is the owner's native stack, and `stack` is known to be readable. Signal-safe.
  [[nodiscard]] Reading read(Owner owner, const unwind::Trace& trace, os::AddressRange stack,
                             unwind::CodeFinder find_code, FrameSink sink) noexcept;

 private:
  /// Tells a change in progress, which is rare, from another layout, which never reads well.
  [[nodiscard]] Reading judge_failure() noexcept;

  /// Holds all of the interpreter's code, and some that is not.
  os::AddressRange neighbourhood_;
  std::atomic<bool> has_read_frames_{false};
  std::atomic<std::uint32_t> failures_{0};
  LandmarkSearch landmarks_;
};

}  // namespace profrt::lean
