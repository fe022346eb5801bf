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
// frame outwards, and looks for a meeting only once it has reached the part that passed.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "runtime/unwind/environment.h"
#include "runtime/unwind/trace.h"

namespace profrt::unwind {

/// Writes one walk into a Trace. By itself it takes only the cached steps from rsp and rbp within a readable window;
/// its user takes the others. Signal-safe.
class PlainWalk {
 public:
  /// `stack` is the part of the thread's stack that is known to be readable. The walk stops at `max_frames`.
  PlainWalk(Trace& trace, const Environment& environment, sys::AddressRange stack, std::size_t max_frames,
            Cursor start) noexcept
      : cursor(start), trace_(trace), environment_(environment), stack_(stack), max_frames_(max_frames) {}

  /// Finds out how much of the previous walk still holds. Call it when the cursor has arrived on a stack.
  [[gnu::always_inline]] void check_previous_walk() noexcept;

  /// Steps for as long as it can, reading only inside `window`, which holds the cursor's stack pointer or is empty.
  /// True if it met the previous walk; if not, the cursor's frame has yet to be added.
  [[nodiscard, gnu::always_inline]] bool run(sys::AddressRange window) noexcept;

  /// Makes this walk the trace's result.
  [[gnu::always_inline]] void finish(format::WalkEnd end) noexcept;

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
  void truncate(std::size_t count) noexcept {
    count_ = count;
    add_barrier();
  }

  [[nodiscard]] std::size_t count() const noexcept { return count_; }
  [[nodiscard]] bool is_full() const noexcept { return count_ >= max_frames_; }
  [[nodiscard]] bool has_omitted_frames() const noexcept { return omitted_; }
  [[nodiscard]] CodeAddress pc_of(std::size_t frame) const noexcept { return trace_.pcs_.front()[frame]; }
  [[nodiscard]] std::uintptr_t sp_of(std::size_t frame) const noexcept { return trace_.sps_.front()[frame]; }

  Cursor cursor;
  /// The `fp_slot` of the last frame added.
  std::uintptr_t callee_fp_slot = 0;
  UnloadableModules modules;

 private:
  using Dependency = Trace::Dependency;

  [[nodiscard, gnu::always_inline]] bool try_meeting(std::uintptr_t pc, std::uintptr_t sp,
                                                     std::uintptr_t fp_slot) noexcept;
  void check_dependencies() noexcept;
  [[nodiscard]] bool inherit_dependencies(std::uintptr_t sp, std::uintptr_t fp_slot) noexcept;
  [[nodiscard]] bool inherit_modules(std::uintptr_t sp) noexcept;
  [[nodiscard]] std::size_t count_equal_outer_frames() const noexcept;
  void omit_middle() noexcept;

  Trace& trace_;
  const Environment& environment_;
  sys::AddressRange stack_;
  std::size_t max_frames_;

  std::size_t count_ = 0;
  std::size_t dependency_count_ = 0;
  std::size_t first_reusable_ = 0;

  /// The outermost frames of the previous walk that this one may yet meet; after a meeting, those that it keeps.
  std::size_t candidates_ = 0;
  std::size_t kept_dependencies_ = 0;
  /// No meeting is possible below this.
  std::uintptr_t meeting_sp_ = UINTPTR_MAX;
  bool met_ = false;
  bool omitted_ = false;
};

inline void PlainWalk::check_previous_walk() noexcept {
  const CodeAddress* const pcs = trace_.pcs_.back();
  const std::uintptr_t* const sps = trace_.sps_.back();
  meeting_sp_ = UINTPTR_MAX;
  auto live = static_cast<std::ptrdiff_t>(trace_.reusable_);
  if (live == 0 || !stack_.contains(cursor.sp - 8) || sps[-1] > stack_.high) return;
  while (live > 0 && sps[-live] < cursor.sp) --live;

  const auto change_in = [&](std::ptrdiff_t frame) { return sys::peek(sps[-frame] - 8) ^ pcs[-frame].bits; };
  std::ptrdiff_t same = 0;
  while (same + 4 <= live &&
         (change_in(same + 1) | change_in(same + 2) | change_in(same + 3) | change_in(same + 4)) == 0) {
    same += 4;
  }
  while (same < live && change_in(same + 1) == 0) ++same;

  candidates_ = static_cast<std::size_t>(same);
  if (same > 0) meeting_sp_ = sps[-same];
  if (trace_.dependency_count_ != 0) check_dependencies();
}

inline bool PlainWalk::try_meeting(std::uintptr_t pc, std::uintptr_t sp, std::uintptr_t fp_slot) noexcept {
  const std::uintptr_t* const sps = trace_.sps_.back();
  while (candidates_ > 0 && *(sps - candidates_) < sp) --candidates_;
  meeting_sp_ = candidates_ > 0 ? *(sps - candidates_) : UINTPTR_MAX;
  met_ = meeting_sp_ == sp && (trace_.pcs_.back() - candidates_)->bits == pc &&
         (trace_.modules_.count == 0 || inherit_modules(sp)) &&
         (trace_.dependency_count_ == 0 || inherit_dependencies(sp, fp_slot));
  return met_;
}

inline bool PlainWalk::run(sys::AddressRange window) noexcept {
  const RuleCache& cache = *environment_.cache;
  CodeAddress* const pcs = trace_.pcs_.front();
  std::uintptr_t* const sps = trace_.sps_.front();
  const std::size_t room = std::min({trace_.sps_.capacity() - trace_.depth_, max_frames_, whole_depth_limit});
  const std::size_t dependency_room = trace_.dependencies_.capacity() - trace_.dependency_count_;

  std::uintptr_t pc = cursor.pc.bits;
  std::uintptr_t sp = cursor.sp;
  std::uintptr_t fp_slot = cursor.fp_slot;
  std::uintptr_t previous_fp_slot = callee_fp_slot;
  std::uintptr_t meeting_sp = meeting_sp_;
  std::size_t count = count_;

  for (Rule rule(Rule::Kind::none); count < room;) {
    if (sp >= meeting_sp) [[unlikely]] {
      if (count + candidates_ <= whole_depth_limit && try_meeting(pc, sp, fp_slot)) break;
      meeting_sp = meeting_sp_;
    }
    if (!cache.find_return_address(pc, rule)) [[unlikely]] break;

    std::uintptr_t cfa = sp + static_cast<std::uint32_t>(rule.cfa_offset());
    if (rule.is_permanent(Rule::Kind::from_sp)) [[likely]] {
      if (cfa > window.high) break;
    } else {
      if (!rule.is_permanent(Rule::Kind::from_fp) || dependency_count_ == dependency_room) break;
      if (fp_slot != 0 && !window.contains(fp_slot, 8)) break;
      const std::uintptr_t fp = fp_slot != 0 ? sys::peek(fp_slot) : cursor.fp_value;
      cfa = fp + static_cast<std::uint32_t>(rule.cfa_offset());
      if (cfa < sp + 8 || cfa > window.high) break;
      trace_.dependencies_.front()[dependency_count_++] = {fp_slot, fp, sp};
    }
    pcs[count] = {pc};
    sps[count++] = sp;
    previous_fp_slot = fp_slot;
    fp_slot = rule.fp_offset() != 0 ? cfa + rule.fp_offset() : fp_slot;
    pc = sys::peek(cfa - 8);
    sp = cfa;
  }

  cursor.pc = {pc};
  cursor.sp = sp;
  cursor.fp_slot = fp_slot;
  callee_fp_slot = previous_fp_slot;
  count_ = count;
  return met_;
}

inline void PlainWalk::finish(format::WalkEnd end) noexcept {
  const std::size_t kept = met_ ? candidates_ : 0;
  trace_.kept_ = met_ ? kept : count_equal_outer_frames();
  trace_.pcs_.join(count_, kept);
  trace_.sps_.join(count_, kept);
  trace_.dependencies_.join(dependency_count_, kept_dependencies_);
  trace_.depth_ = count_ + kept;
  trace_.dependency_count_ = dependency_count_ + kept_dependencies_;
  trace_.reusable_ = end == format::WalkEnd::root && !modules.overflowed ? trace_.depth_ - first_reusable_ : 0;
  trace_.end_ = end;
  trace_.modules_.count = modules.count;
  trace_.modules_.overflowed = modules.overflowed;
  for (std::size_t i = 0; i < modules.count; ++i) trace_.modules_.uses[i] = modules.uses[i];
}

}  // namespace profrt::unwind
