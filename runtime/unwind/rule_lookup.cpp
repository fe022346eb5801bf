#include "runtime/unwind/rule_lookup.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "format/hash.h"
#include "runtime/unwind/call_site.h"
#include "runtime/unwind/inference.h"

namespace profrt::unwind {
namespace {

namespace dwarf = arch::dwarf;
using Where = RegisterRule::Kind;

/// `mov $SYS_rt_sigreturn, %rax; syscall`. Not every runtime gives its own copy unwind information.
bool is_sigreturn(std::uintptr_t address, CheckedMemory& memory) noexcept {
  constexpr std::uint8_t code[] = {0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};
  return std::ranges::equal(memory.bytes(address, sizeof code), code);
}

Rule rule_in(const os::CodeImage* image, CodeAddress pc) noexcept {
  CheckedMemory memory;
  if (image != nullptr && image->elf.segment_around(pc.inside(), PF_X).empty()) {
    return Rule(pc.is_exact() ? Rule::Lack::no_unwind_info : Rule::Lack::not_a_return_address);
  }
  const std::optional<Fde> fde = image != nullptr ? find_fde(*image, pc.inside()) : std::nullopt;
  if (!fde && is_sigreturn(pc.address(), memory)) return Rule(Rule::Kind::signal);

  const std::optional<Row> row = fde ? row_at(*fde, pc.inside()) : std::nullopt;
  const Rule rule = row ? compact_rule(*row, fde->is_signal_frame) : Rule(Rule::Lack::no_unwind_info);
  // Signal trampolines and the entries of fibers are "returned" to without ever having made a call.
  const bool needs_call = !pc.is_exact() && !(fde && fde->is_signal_frame) && rule.kind() != Rule::Kind::root;
  return needs_call && !follows_call(pc.address(), memory) ? Rule(Rule::Lack::not_a_return_address) : rule;
}

Rule tied_to(const os::CodeImage* image, Rule rule) noexcept {
  return image == nullptr || image->permanent ? rule : rule.tied_to(image->id);
}

}  // namespace

Rule compact_rule(const Row& row, bool is_signal_frame) noexcept {
  const Rule general(Rule::Kind::general);
  const CfaRule& cfa = row.cfa;
  const RegisterRule& pc = row.registers[dwarf::rip];
  const RegisterRule& fp = row.registers[dwarf::rbp];
  if (pc.kind == Where::undefined) return Rule(Rule::Kind::root);

  if (is_signal_frame) {
    constexpr auto saved_sp = offsetof(ucontext_t, uc_mcontext) + REG_RSP * sizeof(greg_t);
    const bool is_kernels = cfa.kind == CfaRule::Kind::loaded && cfa.reg == dwarf::rsp && cfa.offset == saved_sp;
    return is_kernels ? Rule(Rule::Kind::signal) : general;
  }
  if (pc.kind != Where::saved_at_cfa || pc.offset != -8 || row.registers[dwarf::rsp].kind != Where::same)
    return general;

  if (cfa.kind == CfaRule::Kind::loaded && cfa.reg == dwarf::rbp && cfa.addend == 0 &&
      fp.kind == Where::saved_at_register && fp.reg == dwarf::rbp && fp.offset == 0) {
    return Rule(Rule::Kind::realigned, cfa.offset);
  }
  if (cfa.kind != CfaRule::Kind::register_plus_offset || cfa.offset < 8) return general;

  const bool saves_fp = fp.kind == Where::saved_at_cfa && fp.offset < 0 && std::in_range<std::int16_t>(fp.offset);
  const auto fp_offset = static_cast<std::int16_t>(saves_fp ? fp.offset : 0);
  if (cfa.reg == dwarf::rsp && (saves_fp || fp.kind == Where::same))
    return Rule(Rule::Kind::from_sp, cfa.offset, fp_offset);
  if (cfa.reg == dwarf::rbp && saves_fp) return Rule(Rule::Kind::from_fp, cfa.offset, fp_offset);
  return general;
}

Rule decode_rule(const Environment& environment, CodeAddress pc) noexcept {
  if (pc.address() >= RuleCache::inferred_key) return Rule(Rule::Lack::not_a_return_address);
  const os::CodeImage* image = environment.find_code(pc.inside(), true);
  const Rule rule = tied_to(image, rule_in(image, pc));
  // Outside modules, the code at an address can change at any time.
  if (image != nullptr) environment.cache->insert(pc.bits, rule);
  return rule;
}

Rule inferred_rule(const Environment& environment, const os::CodeImage* image, CodeAddress pc, bool is_bold) noexcept {
  CheckedMemory memory;
  std::uintptr_t key = pc.address();
  if (image == nullptr) {
    // Generated code is replaced without notice, so its key is the code itself as well as its place.
    const os::Bytes code = memory.bytes(pc.address(), 64);
    key = format::hash_bytes(code.data(), code.size(), key) % RuleCache::inferred_key;
  }
  key |= RuleCache::inferred_key | (is_bold ? RuleCache::exact_key : 0);
  // What follows a computed jump in a generated interpreter has nothing to do with it.
  const Reading reading = !is_bold ? Reading::strict : image != nullptr ? Reading::switches : Reading::tail_calls;

  const std::optional<Rule> cached = environment.cache->find(key);
  if (cached && cached->module() == tied_to(image, Rule(Rule::Kind::none)).module()) return *cached;
  Rule rule = infer_rule(pc.address(), reading, memory);
  if (rule.kind() == Rule::Kind::none && reading == Reading::tail_calls) rule = rule_by_prologue(pc.address(), memory);
  rule = tied_to(image, rule);
  environment.cache->insert(key, rule);
  return rule;
}

}  // namespace profrt::unwind
