#include "runtime/unwind/gap.h"

#include "runtime/unwind/call_site.h"
#include "runtime/unwind/eh_frame.h"
#include "runtime/unwind/rule_lookup.h"

namespace profrt::unwind {
namespace {

constexpr std::int32_t scan_limit_bytes = 1024;
/// Larger frames exist, but junk in rbp is far likelier.
constexpr std::uintptr_t largest_guessed_frame = 1 << 20;

/// What the instruction before a would-be return address says about its being the caller of `callee`.
enum class Evidence : std::uint8_t {
  against,   ///< It is no call, or calls a function that has unwind information and so is not this one.
  possible,  ///< It calls through a register, or other code with no unwind information.
  strong,    ///< It calls into the very stretch of undescribed code that the callee is in.
};

Evidence evidence_for(const Environment& environment, CodeAddress caller, CodeAddress callee) noexcept {
  CheckedMemory code;
  const std::optional<CallSite> call = call_before(caller.bits, code);
  if (!call) return Evidence::against;
  if (!call->target) return Evidence::possible;
  const sys::CodeImage* image = environment.find_code(*call->target, true);
  if (image == nullptr) return Evidence::possible;
  if (find_fde(*image, *call->target)) return Evidence::against;
  const bool same =
      image->elf.extent().contains(callee.inside()) && in_same_gap(*image, *call->target, callee.inside());
  return same ? Evidence::strong : Evidence::possible;
}

/// Data often looks like a call, so a scan believes only addresses in a module's code.
bool is_module_code(const Environment& environment, CodeAddress pc) noexcept {
  const sys::CodeImage* image = pc.is_exact() ? nullptr : environment.find_code(pc.inside(), true);
  return image != nullptr && !image->elf.segment_around(pc.inside(), PF_X).empty();
}

}  // namespace

std::optional<Cursor> Gap::caller_by_machine_code(const Environment& environment, Cursor frame,
                                                  CheckedMemory& stack) noexcept {
  const Rule rule = inferred_rule(environment, environment.find_code(frame.pc.inside(), true), frame.pc);
  if (rule.kind() == Rule::Kind::none) return std::nullopt;
  const std::optional<Cursor> caller = frame.step(rule, stack);
  return caller && caller->sp > frame.sp ? caller : std::nullopt;
}

std::optional<Cursor> Gap::next_guess(const Environment& environment, CheckedMemory& stack) noexcept {
  while (stage_ != Stage::done) {
    if (const std::optional<Cursor> caller = guess(environment, stack)) return caller;
  }
  return std::nullopt;
}

std::optional<Cursor> Gap::guess(const Environment& environment, CheckedMemory& stack) noexcept {
  const auto if_at_least = [&](Evidence wanted, std::optional<Cursor> caller) {
    const bool fits = caller && caller->sp > frame_.sp && caller->sp - frame_.sp <= largest_guessed_frame;
    return fits && evidence_for(environment, caller->pc, frame_.pc) >= wanted ? caller : std::nullopt;
  };

  switch (stage_) {
    case Stage::machine_code: {
      const std::optional<Cursor> caller = caller_by_machine_code(environment, frame_, stack);
      // This is no mere guess. If the walk fails further out, the fault lies there, and a scan could only skip frames.
      const bool is_sound = caller && !decode_rule(environment, caller->pc).lacks(Rule::Lack::not_a_return_address);
      stage_ = is_sound ? Stage::done : Stage::bare_leaf;
      return is_sound ? caller : std::nullopt;
    }
    case Stage::bare_leaf:
      stage_ = Stage::frame_pointer;
      if (!frame_.pc.is_exact()) return std::nullopt;
      return if_at_least(Evidence::possible, frame_.step(Rule(Rule::Kind::from_sp, 8), stack));
    case Stage::frame_pointer:
      stage_ = Stage::scan_for_own_call;
      return if_at_least(Evidence::possible, frame_.step(Rule(Rule::Kind::from_fp, 16, -16), stack));
    default: {
      const bool wants_own_call = stage_ == Stage::scan_for_own_call;
      scanned_ += 8;
      const std::optional<Cursor> caller = frame_.step(Rule(Rule::Kind::from_sp, scanned_), stack);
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
