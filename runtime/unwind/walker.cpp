#include "runtime/unwind/walker.h"

#include <array>
#include <optional>
#include <utility>

#include "runtime/libc/process.h"
#include "runtime/unwind/call_site.h"
#include "runtime/unwind/dwarf/libunwind.h"
#include "runtime/unwind/fallback_unwinder.h"
#include "runtime/unwind/lost_frame_pointer.h"
#include "runtime/unwind/rule_lookup.h"

namespace profrt::unwind {
namespace {

namespace dwarf = arch::dwarf;
using format::WalkEnd;

/// Empty while the walk goes on.
using Outcome = std::optional<WalkEnd>;

/// Takes every step that FastPath cannot, and backs up when a guess leads nowhere.
class SlowPath {
 public:
  SlowPath(FastPath& walk, const Environment& environment, os::AddressRange stack,
           const arch::Registers& innermost) noexcept
      : walk_(walk),
        cursor_(walk.cursor),
        environment_(environment),
        memory_(stack, environment.is_other_thread),
        known_registers_(innermost) {}

  WalkEnd run() noexcept {
    for (;;) {
      const Outcome outcome = step();
      if (outcome == WalkEnd::root || outcome == WalkEnd::depth_limit) return *outcome;
      if (outcome && !take_next_guess()) return give_up(*outcome);
      if (!cursor_.pc.is_exact() && walk_.run(memory_.window(cursor_.sp, 8))) return WalkEnd::root;
    }
  }

 private:
  /// Frames past the first guess were never confirmed by reaching a root, so they go.
  WalkEnd give_up(WalkEnd reason) noexcept {
    if (first_guess_depth_ == 0) return reason;
    walk_.truncate(std::min(first_guess_depth_, walk_.count()));
    return first_guess_reason_;
  }

  void note_guess(WalkEnd reason) noexcept {
    if (first_guess_depth_ != 0) return;
    first_guess_depth_ = walk_.count();
    first_guess_reason_ = reason;
  }

  /// Whether the module that a cached rule is for is still the one at the cursor.
  [[nodiscard]] bool still_holds(Rule rule) const noexcept {
    if (rule.module() == 0 || walk_.modules.contains(rule.module())) return true;
    const os::CodeImage* image = environment_.find_code(cursor_.pc.inside(), first_guess_depth_ != 0);
    return image != nullptr && image->id == rule.module();
  }

  Rule find_rule() noexcept {
    const std::optional<Rule> cached = environment_.cache->find(cursor_.pc.bits);
    const Rule rule = cached && still_holds(*cached) ? *cached : decode_rule(environment_, cursor_.pc);
    if (rule.module() != 0) walk_.modules.add({cursor_.pc.inside(), cursor_.sp, rule.module()});
    return rule;
  }

  Outcome step() noexcept {
    if (walk_.is_full()) return WalkEnd::depth_limit;
    const Rule rule = find_rule();
    // Junk with its top bit set would pass for an interrupted instruction.
    const bool is_junk = cursor_.pc.is_exact() && !std::exchange(was_interrupted_, false);
    const bool was_guessed = std::exchange(guessed_sp_, 0) == cursor_.sp;
    const bool follows_no_call = rule.is_bad_return_address();
    if (is_junk || (follows_no_call && !was_guessed)) return recover_return_address();
    if (!walk_.add_frame()) return WalkEnd::out_of_memory;
    if (follows_no_call) {
      if (FallbackUnwinder::is_outermost(environment_, cursor_, memory_)) return WalkEnd::root;
      start_fallback(WalkEnd::no_unwind_info);
      last_fallback().keep_to_frame_pointer();
      return WalkEnd::no_unwind_info;
    }

    switch (rule.kind()) {
      case Rule::Kind::root:
        return WalkEnd::root;
      case Rule::Kind::signal:
        return step_through_signal();
      case Rule::Kind::general:
        return step_by_row();
      case Rule::Kind::none:
        return is_process_entry() || is_thread_entry() ? WalkEnd::root : start_fallback(WalkEnd::no_unwind_info);
      default:
        return step_by_rule(rule);
    }
  }

  /// The loader's entry has no unwind information, but it calls from the very start of the stack.
  [[nodiscard]] bool is_process_entry() const noexcept { return environment_.initial_sp - cursor_.sp <= 16; }

  [[nodiscard]] bool is_thread_entry() const noexcept {
    if constexpr (libc::has_unwind_tables) {
      return false;
    } else {
      // Every frame of libc's comes here, so the code is read only where a module is known to have some.
      const os::CodeImage* image = environment_.find_code(cursor_.pc.inside(), true);
      if (image == nullptr || cursor_.pc.is_exact()) return false;
      CheckedMemory code(image->elf.segment_around(cursor_.pc.inside(), PF_X | PF_R));
      // musl's callers of `main` and of a thread's function never return, so their own callers could only be guessed.
      // A guess would keep every later walk from reusing this one. Nothing of the host's lies outside a frame so near
      // the top of the stack.
      constexpr std::uintptr_t nearest_the_top = 64;
      return is_in_clone(cursor_.pc.bits, code) ||
             (memory_.trusted().high - cursor_.sp <= nearest_the_top && passes_result_on(cursor_.pc.bits, code));
    }
  }

  Outcome step_by_rule(Rule rule) noexcept {
    if constexpr (arch::has_link_register) {
      if (environment_.is_other_thread && rule.uses_link_register() && cursor_.link.value == 0) {
        const std::optional<Cursor> leaf =
            find_lost_link_register(environment_, cursor_, rule, known_registers_, memory_);
        if (!leaf) return WalkEnd::unreadable_stack;
        cursor_ = *leaf;
        note_guess(WalkEnd::unreadable_stack);
      }
    }
    if (environment_.is_other_thread && rule.kind() != Rule::Kind::from_sp && cursor_.fp_slot == 0 &&
        cursor_.fp_value == 0) {
      cursor_.fp_value = find_lost_frame_pointer(environment_, cursor_, memory_).value_or(0);
      note_guess(WalkEnd::unreadable_stack);
    }
    const std::optional<Cursor> caller = cursor_.step(rule, memory_);
    if (!caller) return recover_step(WalkEnd::unreadable_stack);
    if (!cursor_.is_inside(*caller)) return change_stack(*caller);
    if (rule.kind() != Rule::Kind::from_sp && !cursor_.pc.is_exact()) {
      const std::uintptr_t fp = cursor_.fp(memory_).value_or(0);
      walk_.add_dependency(cursor_.fp_slot, fp);
      if (rule.kind() == Rule::Kind::realigned) walk_.add_dependency(fp + rule.cfa_offset(), caller->sp);
    }
    return move_to(*caller);
  }

  Outcome move_to(Cursor caller) noexcept {
    const bool arrives = !memory_.trusted().contains(cursor_.sp) && memory_.trusted().contains(caller.sp);
    cursor_ = caller;
    if (arrives) walk_.check_previous_walk();
    return std::nullopt;
  }

  /// Signal handlers and growable stacks lead to a lower address. So does a cycle, hence the limit.
  Outcome change_stack(Cursor caller) noexcept {
    walk_.add_barrier();
    if (stack_changes_left_-- <= 0) return WalkEnd::no_progress;
    cursor_ = caller;
    walk_.check_previous_walk();
    return std::nullopt;
  }

  Outcome move_by_registers(const arch::Registers& caller, bool interrupted) noexcept {
    known_registers_ = caller;
    known_registers_frame_ = walk_.count();
    was_interrupted_ = interrupted;
    const Cursor next = Cursor::at(caller, interrupted);
    walk_.add_barrier();
    return cursor_.is_inside(next) ? move_to(next) : change_stack(next);
  }

  [[gnu::noinline]] Outcome step_through_signal() noexcept {
    const std::uintptr_t context = cursor_.sp + cpu::signal_context_offset;
    arch::Registers saved;
    for (unsigned number = 0; number < arch::context_register_count; ++number) {
      const std::optional<std::uintptr_t> value = memory_.word(context + arch::offset_in_context(number));
      if (!value) return WalkEnd::unreadable_stack;
      saved.set(number, *value);
    }
    return move_by_registers(saved, true);
  }

  struct Description {
    const os::CodeImage* image;
    std::optional<Row> row;  ///< Nothing if our decoder rejects the entry.
    bool is_signal_frame;
  };

  [[nodiscard]] std::optional<Description> describe(CodeAddress pc) const noexcept {
    const os::CodeImage* image = environment_.find_code(pc.inside(), first_guess_depth_ != 0);
    const std::optional<Fde> fde = image != nullptr ? find_fde(*image, pc.inside()) : std::nullopt;
    return fde ? std::optional(Description{image, row_at(*fde, pc.inside()), fde->is_signal_frame}) : std::nullopt;
  }

  /// `registers`, with those that the cursor tracks.
  arch::Registers with_cursor(arch::Registers registers) noexcept {
    registers.set(dwarf::pc, cursor_.pc.address());
    registers.set(dwarf::sp, cursor_.sp);
    if (const auto fp = cursor_.fp(memory_)) registers.set(dwarf::fp, *fp);
    return registers;
  }

  /// Goes over the frames again, this time following every saved register, up to the last one added.
  [[gnu::noinline, gnu::cold]] arch::Registers all_registers() noexcept {
    const std::size_t last = walk_.count() - 1;
    if (known_registers_frame_ > last || walk_.has_omitted_frames()) {
      known_registers_ = {};
      known_registers_frame_ = last;
    }
    for (std::size_t& frame = known_registers_frame_; frame < last; ++frame) {
      known_registers_.set(dwarf::sp, walk_.sp_of(frame));
      // The frame outside a recursion run restores whichever registers those within it would.
      if (walk_.pc_of(frame).is_recursion_run()) {
        if (walk_.pc_of(frame).is_linked_run())
          known_registers_.set(dwarf::fp,
                               memory_.word(walk_.sp_of(frame) + record_offset(walk_.pc_slot_of(frame))).value_or(0));
        continue;
      }
      const std::optional<Description> callee = describe(walk_.pc_of(frame));
      // Code with no frame, such as a PLT stub, has nowhere to keep a register and so has changed none.
      if (!callee && walk_.sp_of(frame + 1) == walk_.sp_of(frame) + cpu::frameless_leaf.cfa_offset()) continue;
      const auto caller = callee && callee->row ? apply_row(*callee->row, known_registers_, memory_) : std::nullopt;
      known_registers_ = caller.value_or(arch::Registers());
    }
    return with_cursor(known_registers_);
  }

  [[gnu::noinline, gnu::cold]] Outcome step_by_row() noexcept {
    const std::optional<Description> callee = describe(cursor_.pc);
    if (!callee) return start_fallback(WalkEnd::no_unwind_info);
    if (!callee->row) return step_by_libunwind(*callee);
    if (callee->row->is_root()) return WalkEnd::root;

    const auto caller = apply_row(*callee->row, all_registers(), memory_);
    if (caller) return move_by_registers(*caller, callee->is_signal_frame);
    if (callee->row->cfa.kind != CfaRule::Kind::expression) return recover_step(WalkEnd::unreadable_stack);
    start_fallback(WalkEnd::unreadable_stack);
    last_fallback().forbid_scan();
    return WalkEnd::unreadable_stack;
  }

  Outcome step_by_libunwind(const Description& callee) noexcept {
    Libunwind* const libunwind = environment_.libunwind;
    const auto caller = libunwind != nullptr
                            ? libunwind->step(*callee.image, cursor_.pc.inside(), all_registers(), memory_)
                            : std::nullopt;
    return caller ? move_by_registers(*caller, callee.is_signal_frame) : start_fallback(WalkEnd::unsupported_rule);
  }

  [[nodiscard]] bool is_return_address(CodeAddress pc) const noexcept {
    return !pc.is_exact() && !decode_rule(environment_, pc).is_bad_return_address();
  }

  /// The tables are wrong about the last frame added, as they are inside inline assembly that moves the stack pointer.
  [[gnu::noinline]] Outcome recover_step(WalkEnd reason) noexcept {
    const std::optional<Cursor> caller = FallbackUnwinder::caller_by_machine_code(environment_, cursor_, memory_);
    if (!caller || !is_return_address(caller->pc)) return reason;
    note_guess(reason);
    walk_.add_barrier();
    return move_to(*caller);
  }

  /// The last step gave an address that follows no call.
  [[gnu::noinline, gnu::cold]] Outcome recover_return_address() noexcept {
    const Cursor found = cursor_;
    if (walk_.count() == 0) return WalkEnd::bad_return_address;
    cursor_ = {walk_.pc_of(walk_.count() - 1), walk_.sp_of(walk_.count() - 1), walk_.callee_fp_slot, found.fp_value,
               walk_.pc_slot_of(walk_.count() - 1)};
    if (cursor_.pc.is_exact()) cursor_.link = Cursor::at(known_registers_, true).link;
    const std::optional<Cursor> by_code = FallbackUnwinder::caller_by_machine_code(environment_, cursor_, memory_);
    const bool is_confirmed = by_code && by_code->sp == found.sp;
    if (!is_confirmed && !recover_step(WalkEnd::bad_return_address)) return std::nullopt;

    // A fiber's first frame "returns" to address 0 or to the start of a function that ends the fiber.
    cursor_ = found;
    walk_.add_barrier();
    // Its machine code may well disagree: after a call that never returns comes some other function.
    const bool is_by_tables = !by_code || (found.pc.bits == 0 && first_guess_depth_ == 0);
    const bool is_trusted = is_confirmed || (is_by_tables && !memory_.trusted().contains(found.sp));
    if (found.pc.bits == 0) return is_trusted ? WalkEnd::root : WalkEnd::bad_return_address;
    const os::CodeImage* image = found.pc.is_exact() ? nullptr : environment_.find_code(found.pc.bits, true);
    const std::optional<Fde> fde = image != nullptr ? find_fde(*image, found.pc.bits) : std::nullopt;
    if (!fde || !is_trusted) return WalkEnd::bad_return_address;
    const bool is_entry = fde->code.low == found.pc.bits;
    if (is_entry) cursor_.pc = CodeAddress::interrupted_at(found.pc.bits);
    if (!walk_.add_frame()) return WalkEnd::out_of_memory;
    if (is_entry) return WalkEnd::root;

    // Some code pushes a return address and jumps.
    note_guess(WalkEnd::bad_return_address);
    return step_by_row();
  }

  /// Returns `reason`, which makes `run` try the first guess.
  WalkEnd start_fallback(WalkEnd reason) noexcept {
    note_guess(reason);
    fallbacks_[next_fallback_++ % fallbacks_.size()] = FallbackUnwinder(cursor_, walk_.count());
    open_fallbacks_ = std::min(open_fallbacks_ + 1, fallbacks_.size());
    return reason;
  }

  FallbackUnwinder& last_fallback() noexcept { return fallbacks_[(next_fallback_ - 1) % fallbacks_.size()]; }

  [[gnu::noinline]] bool take_next_guess() noexcept {
    for (; open_fallbacks_ > 0; --open_fallbacks_, --next_fallback_) {
      FallbackUnwinder& fallback = last_fallback();
      if (fallback.depth() != walk_.count() && walk_.has_omitted_frames()) break;
      const bool has_registers =
          known_registers_frame_ + 1 == fallback.depth() && walk_.pc_of(fallback.depth() - 1).is_exact();
      const std::optional<Cursor> caller =
          fallback.next_guess(environment_, has_registers ? known_registers_ : arch::Registers(), memory_);
      if (!caller) continue;
      const bool backtracks = fallback.depth() < walk_.count();
      if (backtracks && backtracks_left_-- <= 0) break;
      walk_.truncate(fallback.depth());
      move_to(*caller);
      guessed_sp_ = caller->sp;
      if (backtracks) walk_.check_previous_walk();
      return true;
    }
    return false;
  }

  FastPath& walk_;
  Cursor& cursor_;
  const Environment& environment_;
  CheckedMemory memory_;
  bool was_interrupted_ = walk_.count() == 0;
  int stack_changes_left_ = 256;

  arch::Registers known_registers_;
  std::size_t known_registers_frame_ = 0;

  /// For the most recent frames with no rule, as a ring.
  std::array<FallbackUnwinder, 4> fallbacks_;
  std::size_t next_fallback_ = 0;
  std::size_t open_fallbacks_ = 0;
  int backtracks_left_ = 16;
  std::uintptr_t guessed_sp_ = 0;  ///< Of the frame that the last guess gave, until it has been added.
  std::size_t first_guess_depth_ = 0;
  WalkEnd first_guess_reason_ = WalkEnd::root;
};

}  // namespace

WalkEnd walk_slow_path(FastPath& walk, const Environment& environment, os::AddressRange stack,
                       const arch::Registers& innermost) noexcept {
  return SlowPath(walk, environment, stack, innermost).run();
}

}  // namespace profrt::unwind
