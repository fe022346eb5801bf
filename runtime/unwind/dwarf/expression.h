#pragma once

#include <cstdint>
#include <optional>

#include "runtime/arch/registers.h"
#include "runtime/unwind/checked_memory.h"
#include "runtime/unwind/dwarf/byte_reader.h"

namespace profrt::unwind {

/// The DW_OP codes that mean something in unwind tables.
namespace op {
enum Code : std::uint8_t {
  addr = 0x03,
  deref = 0x06,
  const1u = 0x08,
  const1s,
  const2u,
  const2s,
  const4u,
  const4s,
  const8u,
  const8s,
  constu,
  consts,
  dup,
  drop,
  over,
  pick,
  swap,
  rot,
  abs = 0x19,
  bit_and,
  div,
  minus,
  mod,
  mul,
  neg,
  bit_not,
  bit_or,
  plus,
  plus_uconst,
  shl,
  shr,
  shra,
  bit_xor,
  bra,
  eq,
  ge,
  gt,
  le,
  lt,
  ne,
  skip,
  // Each of these three is the first of 32.
  lit0 = 0x30,
  reg0 = 0x50,
  breg0 = 0x70,
  regx = 0x90,
  bregx = 0x92,
  deref_size = 0x94,
  nop = 0x96,
  gnu_encoded_addr = 0xf1,
};
}  // namespace op

/// Runs a DWARF expression, with `initial` on its stack if there is one. Nothing if it is malformed, does not end, or
/// needs a register that is unknown or memory that is unreadable. Signal-safe.
[[nodiscard]] std::optional<std::uintptr_t> evaluate(ByteReader expression, std::optional<std::uintptr_t> initial,
                                                     const arch::Registers& registers, CheckedMemory& memory) noexcept;

}  // namespace profrt::unwind
