#include "runtime/unwind/x86_64/stack_effects.h"

#include <utility>

namespace profrt::unwind {

namespace encoded = arch::encoded;

Value Value::plus(std::int64_t more) const noexcept {
  if (is_known() && loads == 0 && std::in_range<std::int32_t>(offset + more))
    return {base, 0, 0, static_cast<std::int32_t>(offset + more)};
  if (loads == 1 && std::in_range<std::int16_t>(addend + more))
    return {base, 1, static_cast<std::int16_t>(addend + more), offset};
  return {};
}

Value StackEffects::get(int reg) const noexcept {
  if (reg == encoded::rsp) return state_.sp;
  if (reg == encoded::rbp) return state_.fp;
  if (reg == encoded::none || reg == encoded::rip) return {};
  return (state_.changed >> reg & 1) != 0 ? others_[reg] : Value{static_cast<std::int8_t>(reg)};
}

void StackEffects::set(int reg, Value value) noexcept {
  if (reg == encoded::rsp) {
    state_.after_epilogue = value.is_in_frame() && value.base == state_.sp.base && value.offset > state_.sp.offset;
    state_.sp = value;
  } else if (reg == encoded::rbp) {
    state_.fp = value;
  } else if (reg != encoded::none) {
    state_.changed |= 1U << reg;
    others_[reg] = value;
  }
}

Value StackEffects::load(Value address) const noexcept {
  if (!address.is_known() || address.loads == 2) return {};
  if (address == state_.stored_at) return state_.stored;
  ++address.loads;
  return address;
}

void StackEffects::store_fp(Value address) noexcept {
  if (state_.stored_at.is_known() || !address.is_in_frame()) return;
  state_.stored_at = address;
  state_.stored = state_.fp;
}

void StackEffects::pop(int reg) noexcept {
  const Value value = load(state_.sp);
  state_.sp = state_.sp.plus(8);
  set(reg, value);
  state_.after_epilogue = reg == encoded::rbx || reg == encoded::rbp || reg >= encoded::r12;
}

void StackEffects::apply(const arch::Instruction& instruction) noexcept {
  const std::uint8_t opcode = instruction.opcode;
  const bool pushes = (opcode & 0xf8) == 0x50 || opcode == 0x68 || opcode == 0x6a || opcode == 0x9c ||
                      (opcode == 0xff && instruction.operation == 6);
  if (pushes) {
    set(encoded::rsp, state_.sp.plus(-8));
    if ((opcode & 0xf8) == 0x50 && instruction.opcode_register == encoded::rbp) store_fp(state_.sp);
    return;
  }
  if ((opcode & 0xf8) == 0x58) return pop(instruction.opcode_register);

  const Value address = get(instruction.base).plus(instruction.displacement);
  switch (opcode) {
    case 0x8f:  // pop to memory
    case 0x9d:  // popf
      return pop(instruction.rm_register);
    case 0xc9:  // leave
      state_.sp = state_.fp;
      return pop(encoded::rbp);
    case 0x8d:  // lea
      return set(instruction.reg, address);
    case 0x8b:  // mov to the register
      return set(instruction.reg,
                 instruction.rm_register != encoded::none ? get(instruction.rm_register) : load(address));
    case 0x89:  // mov from the register
      if (instruction.reg == encoded::rbp && instruction.wide && state_.fp == Value{encoded::rbp}) store_fp(address);
      return set(instruction.rm_register, get(instruction.reg));
    case 0x81:  // arithmetic with a constant
    case 0x83: {
      constexpr int add = 0, subtract = 5, compare = 7;
      const Value before = get(instruction.rm_register);
      if (instruction.operation == compare) return;
      return set(instruction.rm_register, instruction.operation == add        ? before.plus(instruction.immediate)
                                          : instruction.operation == subtract ? before.plus(-instruction.immediate)
                                                                              : Value{});
    }
    case 0x87:  // xchg
      set(instruction.reg, {});
      return set(instruction.rm_register, {});
    default:
      // Arithmetic between registers, up to but not including `cmp`.
      if (opcode < 0x38 && (opcode & 7) == 1) set(instruction.rm_register, {});
      if (opcode < 0x38 && (opcode & 7) == 3) set(instruction.reg, {});
  }
}

}  // namespace profrt::unwind
