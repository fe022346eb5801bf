#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "runtime/arch/registers.h"
#include "runtime/unwind/checked_memory.h"
#include "runtime/unwind/dwarf/eh_frame.h"

namespace profrt::unwind {

/// How to find the canonical frame address: the stack pointer before the call that made the frame.
struct CfaRule {
  enum class Kind : std::uint8_t {
    register_plus_offset,
    loaded,      ///< `*(reg + offset) + addend`, as in functions that realign the stack.
    expression,  ///< Any other DWARF expression. It is at `addend`.
    undefined,
  };
  Kind kind = Kind::undefined;
  std::uint8_t reg = 0;
  std::int32_t offset = 0;
  std::int32_t addend = 0;
};

/// Where the caller's value of a register is.
struct RegisterRule {
  enum class Kind : std::uint8_t {
    same,
    undefined,
    saved_at_cfa,         ///< `*(cfa + offset)`
    is_cfa,               ///< `cfa + offset`
    in_register,          ///< `reg`
    saved_at_register,    ///< `*(reg + offset)`
    saved_at_expression,  ///< At the value of any other DWARF expression, which is at `offset`.
    is_expression,        ///< The value of the DWARF expression at `offset`.
  };
  Kind kind = Kind::same;
  std::uint8_t reg = 0;
  std::int32_t offset = 0;
};

/// All that the call frame information says about one address.
struct Row {
  CfaRule cfa;
  std::array<RegisterRule, arch::dwarf::count> registers;
  std::uintptr_t origin = 0;  ///< The places of expressions count from here.

  [[nodiscard]] bool is_root() const noexcept {
    return registers[arch::dwarf::return_address].kind == RegisterRule::Kind::undefined;
  }
};

/// Runs the entry's program up to `address`. Nothing if it is malformed, or beyond this decoder. Signal-safe.
[[nodiscard]] std::optional<Row> row_at(const Fde& fde, std::uintptr_t address) noexcept;

/// The caller's registers, as far as they can be known. Nothing if its pc or stack pointer cannot. Signal-safe.
[[nodiscard]] std::optional<arch::Registers> apply_row(const Row& row, const arch::Registers& callee,
                                                       CheckedMemory& memory) noexcept;

}  // namespace profrt::unwind
