// Of a thread that is asleep, the kernel shows neither x29 nor x30.

#include "runtime/unwind/aarch64/code.h"
#include "runtime/unwind/call_site.h"
#include "runtime/unwind/dwarf/eh_frame.h"
#include "runtime/unwind/lost_frame_pointer.h"
#include "runtime/unwind/rule_lookup.h"

namespace profrt::unwind {
namespace {

using arch::instruction_size;

constexpr std::uintptr_t scan_limit_bytes = 64 << 10;

/// Empty if it has no unwind information.
os::AddressRange function_at(const Environment& environment, std::uintptr_t address) noexcept {
  const os::CodeImage* image = address >= os::page_size() ? environment.find_code(address, true) : nullptr;
  const std::optional<Fde> function = image != nullptr ? find_fde(*image, address) : std::nullopt;
  return function ? function->code : os::AddressRange{};
}

/// Calls `found(slot, call)` for each word from `low` up that could be a return address, until it returns true.
template <typename Found>
bool scan(const Environment& environment, std::uintptr_t low, CheckedMemory& stack, Found found) noexcept {
  CheckedMemory code;
  for (std::uintptr_t slot = low; slot < low + scan_limit_bytes; slot += 8) {
    const std::optional<std::uintptr_t> word = stack.word(slot);
    if (!word) break;
    const std::uintptr_t address = arch::strip_return_address(*word);
    if (address % instruction_size != 0 || function_at(environment, address - 1).empty()) continue;
    const std::optional<CallSite> call = call_before(address, code);
    if (call && found(slot, *call)) return true;
  }
  return false;
}

/// Calls `found(place, target)` for each of the function's calls or jumps by a distance that leave it, until it returns
/// true.
template <typename Found>
bool for_each_exit(os::AddressRange function, arch::Flow kind, Found found) noexcept {
  CheckedMemory code;
  for (std::uintptr_t place = function.low; place < function.high; place += instruction_size) {
    const arch::Instruction instruction = instruction_at(place, code);
    if (instruction.flow() != kind || function.contains(instruction.target(place))) continue;
    if (found(place, skip_stubs(instruction.target(place), code))) return true;
  }
  return false;
}

/// Calls `found(function)` for the one at `target` and for those that it ends by jumping to, until it returns true.
template <typename Found>
bool for_each_callee(const Environment& environment, std::uintptr_t target, Found found) noexcept {
  const os::AddressRange first = function_at(environment, target);
  return found(first) || for_each_exit(first, arch::Flow::jump, [&](std::uintptr_t, std::uintptr_t next) {
           return found(function_at(environment, next));
         });
}

bool leads_to(const Environment& environment, std::uintptr_t target, os::AddressRange function) noexcept {
  return for_each_callee(environment, target, [&](os::AddressRange callee) { return callee.low == function.low; });
}

/// Our hook of `syscall` has saved both registers, just above its first two arguments, and then given up that frame.
std::optional<Cursor> from_syscall_hook(Cursor leaf, const arch::Registers& registers, CheckedMemory& stack) noexcept {
  CheckedMemory code;
  leaf.link.value = arch::strip_return_address(stack.word(leaf.sp - 8).value_or(0));
  leaf.fp_value = stack.word(leaf.sp - 16).value_or(0);
  const bool is_hooks = registers.get(0).value_or(0) != 0 && stack.word(leaf.sp - 32) == registers.get(0) &&
                        stack.word(leaf.sp - 24) == registers.get(1) && follows_call(leaf.link.value, code);
  return is_hooks ? std::optional(leaf) : std::nullopt;
}

}  // namespace

/// The leaf's caller has saved a return address of its own. The call before that address says which function that is,
/// and the function's code says where it calls the leaf. Its rule there must lead to the very word that was found.
std::optional<Cursor> find_lost_link_register(const Environment& environment, Cursor leaf, Rule rule,
                                              const arch::Registers& registers, CheckedMemory& stack) noexcept {
  if (const std::optional<Cursor> known = from_syscall_hook(leaf, registers, stack)) return known;
  const os::AddressRange leafs_code = function_at(environment, leaf.pc.inside());
  const std::uintptr_t callers_sp = leaf.sp + rule.cfa_offset();
  const auto is_callers_slot = [&](std::uintptr_t slot, os::AddressRange caller) {
    return for_each_exit(caller, arch::Flow::call, [&](std::uintptr_t place, std::uintptr_t target) {
      if (!leads_to(environment, target, leafs_code)) return false;
      leaf.link.value = place + instruction_size;
      const Rule own = decode_rule(environment, CodeAddress::returning_to(leaf.link.value));
      if (own.kind() == Rule::Kind::from_fp) leaf.fp_value = slot - own.return_offset() - own.cfa_offset();
      return own.kind() == Rule::Kind::from_fp ||
             (own.kind() == Rule::Kind::from_sp && callers_sp + own.cfa_offset() + own.return_offset() == slot);
    });
  };
  // Its own lies low in the frame, so there are few stale ones to pass.
  int tries_left = 8;
  bool is_found = false;
  const auto try_slot = [&](std::uintptr_t slot, const CallSite& call) {
    is_found = call.target && for_each_callee(environment, *call.target,
                                              [&](os::AddressRange caller) { return is_callers_slot(slot, caller); });
    return is_found || --tries_left == 0;
  };
  if (rule.kind() == Rule::Kind::from_sp && !leafs_code.empty()) scan(environment, callers_sp, stack, try_slot);
  return is_found ? std::optional(leaf) : std::nullopt;
}

/// x29 points at a frame record. Its return address must be from a call of this very function or of one that jumps to
/// it. If the call was through a pointer, the record must at least lead to another.
std::optional<std::uintptr_t> find_lost_frame_pointer(const Environment& environment, const Cursor& frame,
                                                      CheckedMemory& stack) noexcept {
  const os::AddressRange function = function_at(environment, frame.pc.inside());
  std::uintptr_t fp = 0;
  const auto is_own_record = [&](std::uintptr_t slot, const CallSite& call) {
    fp = slot - 8;
    if (call.target) return leads_to(environment, *call.target, function);
    const std::uintptr_t next = stack.word(fp).value_or(0);
    CheckedMemory code;
    return next > fp && stack.trusted().contains(next, 16) &&
           follows_call(arch::strip_return_address(stack.word(next + 8).value_or(0)), code);
  };
  return !function.empty() && scan(environment, frame.sp + 8, stack, is_own_record) ? std::optional(fp) : std::nullopt;
}

}  // namespace profrt::unwind
