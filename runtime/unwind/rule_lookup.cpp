#include "runtime/unwind/rule_lookup.h"

#include <algorithm>
#include <cstddef>

#include "format/hash.h"
#include "runtime/unwind/call_site.h"
#include "runtime/unwind/inference.h"

namespace profrt::unwind {
namespace {

namespace dwarf = arch::dwarf;
using Where = RegisterRule::Kind;

Rule rule_in(const os::CodeImage* image, CodeAddress pc) noexcept {
  CheckedMemory memory;
  if (image != nullptr && image->elf.segment_around(pc.inside(), PF_X).empty()) {
    return Rule(pc.is_exact() ? NoRuleReason::no_unwind_info : NoRuleReason::not_a_return_address);
  }
  const std::optional<Fde> fde = image != nullptr ? find_fde(*image, pc.inside()) : std::nullopt;
  // Some kernels describe their trampoline by its frame record, which lacks the interrupted pc.
  if ((!fde || arch::has_link_register) && is_sigreturn(pc.address(), memory)) return Rule(Rule::Kind::signal);

  const std::optional<Row> row = fde ? row_at(*fde, pc.inside()) : std::nullopt;
  Rule rule = fde ? Rule(Rule::Kind::general) : Rule(NoRuleReason::no_unwind_info);
  if (row) rule = compact_rule(*row, fde->is_signal_frame);
  if constexpr (arch::has_link_register) {
    if (row && pc.is_exact()) rule = correct_interrupted_rule(rule, *fde, pc.address(), memory);
    // The call has overwritten that register, whatever the table says.
    if (rule.uses_link_register() && !pc.is_exact()) rule = Rule(NoRuleReason::no_unwind_info);
  }
  // Signal trampolines and the entries of fibers are "returned" to without ever having made a call.
  const bool needs_call = !pc.is_exact() && !(fde && fde->is_signal_frame) && rule.kind() != Rule::Kind::root;
  return needs_call && !follows_call(pc.address(), memory) ? Rule(NoRuleReason::not_a_return_address) : rule;
}

Rule tied_to(const os::CodeImage* image, Rule rule) noexcept {
  return image == nullptr || image->permanent ? rule : rule.tied_to(image->id);
}

}  // namespace

Rule compact_rule(const Row& row, bool is_signal_frame) noexcept {
  const Rule general(Rule::Kind::general);
  const CfaRule& cfa = row.cfa;
  const RegisterRule& pc = row.registers[dwarf::return_address];
  const RegisterRule& fp = row.registers[dwarf::fp];
  if (row.is_root()) return Rule(Rule::Kind::root);

  if (is_signal_frame) {
    constexpr auto saved_sp = cpu::signal_context_offset + arch::offset_in_context(dwarf::sp);
    const bool is_kernels = cfa.kind == CfaRule::Kind::loaded && cfa.reg == dwarf::sp && cfa.offset == saved_sp;
    return is_kernels ? Rule(Rule::Kind::signal) : general;
  }
  const bool saves_pc = pc.kind == Where::saved_at_cfa && pc.offset <= -8;
  if (!saves_pc && !(arch::has_link_register && pc.kind == Where::same)) return general;
  if (row.registers[dwarf::sp].kind != Where::same) return general;
  const std::int32_t return_offset = saves_pc ? pc.offset : 0;
  const bool saves_fp = fp.kind == Where::saved_at_cfa && fp.offset < 0;
  const auto layout = cpu::FrameLayout::of(cfa.offset, saves_fp ? fp.offset : 0, return_offset);
  if (!layout) return general;

  if (cfa.kind == CfaRule::Kind::loaded && cfa.reg == dwarf::fp && cfa.addend == 0 &&
      fp.kind == Where::saved_at_register && fp.reg == dwarf::fp && fp.offset == 0) {
    return {Rule::Kind::realigned, *layout};
  }
  // The fast path trusts that the return address lies inside the frame.
  if (cfa.kind != CfaRule::Kind::register_plus_offset || std::int64_t{cfa.offset} + return_offset < 0) return general;
  if (cfa.reg == dwarf::sp && (saves_fp || fp.kind == Where::same)) return {Rule::Kind::from_sp, *layout};
  // It also trusts that the frame pointer points at the frame record.
  const bool is_linked = ReturnSlot::is_fixed || (saves_pc && fp.offset == -cfa.offset &&
                                                  fp.offset == record_offset(ReturnSlot(return_offset)));
  if (cfa.reg == dwarf::fp && saves_fp && is_linked) return {Rule::Kind::from_fp, *layout};
  return general;
}

Rule decode_rule(const Environment& environment, CodeAddress pc) noexcept {
  if (pc.address() >= RuleCache::inferred_key) return Rule(NoRuleReason::not_a_return_address);
  const os::CodeImage* image = environment.find_code(pc.inside(), true);
  const Rule rule = tied_to(image, rule_in(image, pc));
  // Outside modules, the code at an address can change at any time.
  if (image != nullptr) environment.cache->insert(pc.bits, rule);
  return rule;
}

Rule inferred_rule(const Environment& environment, const os::CodeImage* image, CodeAddress pc,
                   bool is_speculative) noexcept {
  CheckedMemory memory;
  std::uintptr_t key = pc.address();
  if (image == nullptr) {
    // Generated code is replaced without notice, so its key is the code itself as well as its place.
    const os::Bytes code = memory.bytes(pc.address(), 64);
    key = format::hash_bytes(code.data(), code.size(), key) % RuleCache::inferred_key;
  }
  key |= RuleCache::inferred_key | (is_speculative ? RuleCache::exact_key : 0);
  // What follows a computed jump in a generated interpreter has nothing to do with it.
  const InferenceMode mode = !is_speculative    ? InferenceMode::strict
                             : image != nullptr ? InferenceMode::switches
                                                : InferenceMode::tail_calls;

  const std::optional<Rule> cached = environment.cache->find(key);
  if (cached && cached->module() == tied_to(image, Rule(Rule::Kind::none)).module()) return *cached;
  Rule rule = infer_rule(pc.address(), mode, memory);
  if (rule.kind() == Rule::Kind::none && mode == InferenceMode::tail_calls)
    rule = rule_by_prologue(pc.address(), memory);
  rule = tied_to(image, rule);
  environment.cache->insert(key, rule);
  return rule;
}

}  // namespace profrt::unwind
