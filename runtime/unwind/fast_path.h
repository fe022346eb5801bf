#pragma once

// The fast part of a walk, and why it is fast.
//
// A step by a cached rule is a chain of two loads, the rule and then the return address, and the next step cannot begin
// until both are done. But a step is a function of the frame's pc, its stack pointer and the words that it reads. So if
// a walk arrives at a pc and stack pointer that the previous walk also had, and every word that the previous walk read
// from there on still has its value, then the rest of the two walks is the same. Those words have known addresses, so
// checking them takes independent loads and no look-ups, and the processor does several at once.
//
// The check comes first and runs from the root inwards, until a word differs. The walk then steps from the innermost
// frame outwards, and looks for this common suffix only once it has reached the part that passed.
//
// A deep Recursion is one entry, a recursion run, whose stack pointer is that of the frame outside it. Checking a run
// reads the same words as walking through it, so it is kept whole or not at all.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "runtime/unwind/environment.h"
#include "runtime/unwind/trace.h"

namespace profrt::unwind {

/// Writes one walk into a Trace. By itself it takes only the cached steps from the stack and frame pointers, within a
/// readable window; its user takes the others. Signal-safe.
class FastPath {
 public:
  /// `stack` is the part of the thread's stack that is known to be readable. The walk stops at `max_frames`.
  template <typename Start>
  FastPath(Trace& trace, const Environment& environment, os::AddressRange stack, std::size_t max_frames,
           const Start& start) noexcept
      : cursor(Cursor::at(start)), trace_(trace), environment_(environment), stack_(stack), max_frames_(max_frames) {}

  /// Finds out how much of the previous walk still holds. Call it when the cursor has arrived on a stack.
  void check_previous_walk() noexcept;

  /// Steps for as long as it can, reading only inside `window`, which holds the cursor's stack pointer or is empty.
  /// True if it reached a common suffix; if not, the cursor's frame has yet to be added.
  [[nodiscard]] bool run(os::AddressRange window) noexcept;

  /// Makes this walk the trace's result.
  void finish(format::WalkEnd end) noexcept;

  /// Adds the cursor's frame. False if the walk has as many as it may, or there is no memory.
  [[nodiscard]] bool add_frame() noexcept;
  /// Notes that the step from the cursor's frame used `value`, which is at `slot`.
  void add_dependency(std::uintptr_t slot, std::uintptr_t value) noexcept;
  /// Notes that the step from the last frame added cannot be checked by re-reading words.
  void add_barrier() noexcept {
    first_reusable_ = count_;
    dependency_count_ = 0;
  }
  /// Forgets all but the first `count` frames.
  void truncate(std::size_t count) noexcept;

  [[nodiscard]] std::size_t count() const noexcept { return count_; }
  [[nodiscard]] bool is_full() const noexcept { return count_ >= max_frames_; }
  [[nodiscard]] bool has_omitted_frames() const noexcept { return omitted_; }
  [[nodiscard]] CodeAddress pc_of(std::size_t frame) const noexcept { return trace_.pcs_.front()[frame]; }
  [[nodiscard]] std::uintptr_t sp_of(std::size_t frame) const noexcept { return trace_.sps_.front()[frame]; }
  [[nodiscard]] ReturnSlot pc_slot_of(std::size_t frame) const noexcept {
    return ReturnSlot::is_fixed ? ReturnSlot(0) : trace_.pc_slots_.front()[frame];
  }

  Cursor cursor;
  /// The `fp_slot` of the last frame added.
  std::uintptr_t callee_fp_slot = 0;
  UnloadableModules modules;

 private:
  using Dependency = Trace::Dependency;

  [[nodiscard]] bool try_common_suffix(std::uintptr_t pc, std::uintptr_t sp, std::uintptr_t fp_slot) noexcept;
  void set_pc_slot(std::size_t frame, ReturnSlot slot) noexcept {
    if (!ReturnSlot::is_fixed) trace_.pc_slots_.front()[frame] = slot;
  }
  /// `place` counts the previous walk's entries from the outermost, which is 1.
  [[nodiscard]] ReturnSlot previous_pc_slot(std::ptrdiff_t place) const noexcept {
    return ReturnSlot::is_fixed ? ReturnSlot(0) : trace_.pc_slots_.back()[-place];
  }
  [[nodiscard]] bool is_unchanged_run(std::ptrdiff_t place) const noexcept;
  void check_dependencies() noexcept;
  /// The parts of `run` for stretches of frames whose rules need not be waited for.
  void step_through_frame_pointers(os::AddressRange window, std::size_t room, Rule rule) noexcept;
  void step_through_recursion(os::AddressRange window, std::size_t room, bool is_linked) noexcept;
  void count_frames_in_runs() noexcept;
  [[nodiscard]] bool inherit_dependencies(std::uintptr_t sp, std::uintptr_t fp_slot) noexcept;
  [[nodiscard]] bool inherit_modules(std::uintptr_t sp) noexcept;
  [[nodiscard]] std::size_t count_equal_outer_frames() const noexcept;
  void omit_middle() noexcept;

  Trace& trace_;
  const Environment& environment_;
  os::AddressRange stack_;
  std::size_t max_frames_;  ///< In entries: each recursion run lowers it.

  std::size_t count_ = 0;
  std::size_t dependency_count_ = 0;
  std::size_t first_reusable_ = 0;

  /// The outermost frames of the previous walk that may yet be the common suffix; once that is found, its frames.
  std::size_t candidates_ = 0;
  std::size_t kept_dependencies_ = 0;
  /// No common suffix can start below this.
  std::uintptr_t suffix_sp_ = UINTPTR_MAX;
  std::uintptr_t tried_sp_ = 0;  ///< Where the search for one last failed.
  bool has_common_suffix_ = false;
  bool omitted_ = false;
  bool has_run_ = false;
};

}  // namespace profrt::unwind
