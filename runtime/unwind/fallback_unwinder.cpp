#include "runtime/unwind/fallback_unwinder.h"

#include "runtime/unwind/call_site.h"
#include "runtime/unwind/dwarf/eh_frame.h"
#include "runtime/unwind/inference.h"
#include "runtime/unwind/rule_lookup.h"

namespace profrt::unwind {
namespace {

constexpr std::int32_t scan_limit_bytes = 1024;
/// Larger frames exist, but a junk frame pointer is far likelier.
constexpr std::uintptr_t largest_guessed_frame = 1 << 20;

/// What the instruction before a would-be return address says about its being the caller of `callee`.
enum class Evidence : std::uint8_t {
  against,   ///< It is no call, or calls a function that has unwind information and so is not this one.
  possible,  ///< It calls through a register, or other code with no unwind information.
  strong,    ///< It calls into the very stretch of undescribed code that the callee is in.
};

bool is_generated(const Environment& environment, CodeAddress pc) noexcept {
  return environment.find_code(pc.inside(), true) == nullptr;
}

Evidence evidence_for(const Environment& environment, CodeAddress caller, CodeAddress callee) noexcept {
  CheckedMemory code;
  const std::optional<CallSite> call = call_before(caller.bits, code);
  if (!call) return Evidence::against;
  if (!call->target) return Evidence::possible;
  const os::CodeImage* image = environment.find_code(*call->target, true);
  if (image == nullptr) return Evidence::possible;
  if (find_fde(*image, *call->target)) {
    // An interpreter's entry has no way to a return but through a computed jump, which may lead to generated code.
    const bool may_have_jumped =
        is_generated(environment, callee) &&
        inferred_rule(environment, image, CodeAddress::interrupted_at(*call->target)).kind() == Rule::Kind::none;
    return may_have_jumped ? Evidence::possible : Evidence::against;
  }
  const bool same =
      image->elf.extent().contains(callee.inside()) && in_same_uncovered_range(*image, *call->target, callee.inside());
  return same ? Evidence::strong : Evidence::possible;
}

/// Data often looks like a call, so a scan accepts only addresses in a module's code.
bool is_module_code(const Environment& environment, CodeAddress pc) noexcept {
  const os::CodeImage* image = pc.is_exact() ? nullptr : environment.find_code(pc.inside(), true);
  return image != nullptr && !image->elf.segment_around(pc.inside(), PF_X).empty();
}

/// A generated interpreter, such as HotSpot's, calls by pushing a return address and jumping. With no call instruction
/// to vouch for the address, its frame must at least have a frame pointer.
bool is_interpreter_frame(const Environment& environment, const Cursor& frame, CheckedMemory& stack) noexcept {
  const std::uintptr_t fp = frame.fp(stack).value_or(0);
  return !frame.pc.is_exact() && fp >= frame.sp && fp - frame.sp <= largest_guessed_frame &&
         stack.trusted().contains(fp) && !stack.trusted().contains(frame.pc.bits) &&
         is_generated(environment, frame.pc) && os::is_readable(frame.pc.bits);
}

/// Such an interpreter also makes room for its locals in its caller's frame, and keeps the caller's true stack pointer
/// just below its frame pointer.
std::optional<Cursor> with_saved_sp(std::optional<Cursor> caller, CheckedMemory& stack) noexcept {
  constexpr std::uintptr_t most_room = 8 << 10;
  const std::uintptr_t saved_sp = caller ? stack.word(caller->fp_slot - 8).value_or(0) : 0;
  if (!caller || saved_sp <= caller->sp || saved_sp - caller->sp > most_room || saved_sp % 8 != 0) return std::nullopt;
  caller->sp = saved_sp;
  return caller;
}

}  // namespace

std::optional<Cursor> FallbackUnwinder::caller_by_machine_code(const Environment& environment, Cursor frame,
                                                               CheckedMemory& stack) noexcept {
  const Rule rule = inferred_rule(environment, environment.find_code(frame.pc.inside(), true), frame.pc);
  if (rule.kind() == Rule::Kind::none || rule.kind() == Rule::Kind::general) return std::nullopt;
  const std::optional<Cursor> caller = frame.step(rule, stack);
  return caller && frame.is_inside(*caller) ? caller : std::nullopt;
}

bool FallbackUnwinder::is_outermost(const Environment& environment, Cursor frame, CheckedMemory& stack) noexcept {
  return frame.fp_slot == frame.sp + frame_pointer_rule.fp_offset() && frame.fp(stack) == 0 &&
         !stack.trusted().contains(frame.sp) && is_module_code(environment, frame.pc);
}

std::optional<Cursor> FallbackUnwinder::next_guess(const Environment& environment, const arch::Registers& registers,
                                                   CheckedMemory& stack) noexcept {
  while (stage_ != Stage::done) {
    if (const std::optional<Cursor> caller = guess(environment, registers, stack)) return caller;
  }
  return std::nullopt;
}

std::optional<Cursor> FallbackUnwinder::guess(const Environment& environment, const arch::Registers& registers,
                                              CheckedMemory& stack) noexcept {
  const auto fits = [&](const std::optional<Cursor>& caller) {
    return caller && frame_.is_inside(*caller) && caller->sp - frame_.sp <= largest_guessed_frame;
  };
  const auto if_at_least = [&](Evidence wanted, std::optional<Cursor> caller) {
    return fits(caller) && evidence_for(environment, caller->pc, frame_.pc) >= wanted ? caller : std::nullopt;
  };
  const auto is_interpreter = [&](const std::optional<Cursor>& caller) {
    return fits(caller) && is_generated(environment, frame_.pc) && is_interpreter_frame(environment, *caller, stack);
  };
  const auto by_frame_pointer = [&] { return frame_.step(frame_pointer_rule, stack); };

  switch (stage_) {
    case Stage::machine_code: {
      const std::optional<Cursor> caller = caller_by_machine_code(environment, frame_, stack);
      // This is no mere guess. If the walk fails further out, the fault lies there, and a scan could only skip frames.
      const bool is_sound = caller && (!decode_rule(environment, caller->pc).is_bad_return_address() ||
                                       is_interpreter(caller) || is_outermost(environment, *caller, stack));
      stage_ = is_sound ? Stage::done : Stage::speculative_machine_code;
      return is_sound ? caller : std::nullopt;
    }
    case Stage::speculative_machine_code: {
      stage_ = Stage::frameless_leaf;
      const Rule rule = inferred_rule(environment, environment.find_code(frame_.pc.inside(), true), frame_.pc, true);
      if (rule.kind() == Rule::Kind::none) return std::nullopt;
      if (rule.kind() != Rule::Kind::from_sp) forbid_scan();
      const std::optional<Cursor> caller = rule.kind() == Rule::Kind::general
                                               ? step_by_saved_cfa(frame_, rule, registers, stack)
                                               : frame_.step(rule, stack);
      return rule.fp_offset() == frame_pointer_rule.fp_offset() && is_interpreter(caller)
                 ? caller
                 : if_at_least(Evidence::possible, caller);
    }
    case Stage::frameless_leaf:
      stage_ = Stage::saved_sp;
      if (!frame_.pc.is_exact()) return std::nullopt;
      return if_at_least(Evidence::possible, frame_.step(Rule(Rule::Kind::from_sp, cpu::frameless_leaf), stack));
    case Stage::saved_sp: {
      stage_ = Stage::frame_pointer;
      const std::optional<Cursor> caller = with_saved_sp(by_frame_pointer(), stack);
      const bool is_likely = caller && is_generated(environment, frame_.pc) && is_generated(environment, caller->pc);
      return is_likely ? if_at_least(Evidence::possible, caller) : std::nullopt;
    }
    case Stage::frame_pointer: {
      stage_ = may_scan_ ? Stage::scan_for_own_call : Stage::done;
      const std::optional<Cursor> caller = by_frame_pointer();
      const bool needs_no_call = is_interpreter(caller) || (fits(caller) && is_outermost(environment, *caller, stack));
      return needs_no_call ? caller : if_at_least(Evidence::possible, caller);
    }
    default: {
      const bool wants_own_call = stage_ == Stage::scan_for_own_call;
      const Rule rule(Rule::Kind::from_sp, cpu::frame_with_return_address_at(scanned_));
      const std::optional<Cursor> caller = frame_.step(rule, stack);
      scanned_ += 8;
      if (!caller || scanned_ == scan_limit_bytes) {
        stage_ = wants_own_call ? Stage::scan_for_any_call : Stage::done;
        scanned_ = 0;
      }
      if (!caller || !is_module_code(environment, caller->pc)) return std::nullopt;
      return if_at_least(wants_own_call ? Evidence::strong : Evidence::possible, caller);
    }
  }
}

}  // namespace profrt::unwind
