#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "runtime/arch/registers.h"
#include "runtime/unwind/checked_memory.h"
#include "runtime/unwind/eh_frame.h"

namespace profrt::unwind {

/// How to find the canonical frame address: the stack pointer before the call that made the frame.
struct CfaRule {
  enum class Kind : std::uint8_t {
    register_plus_offset,
    loaded,      ///< `*(reg + offset) + addend`, as in functions that realign the stack.
    expression,  ///< Any other DWARF expression.
  };
  Kind kind = Kind::expression;
  std::uint8_t reg = 0;
  std::int32_t offset = 0;
  std::int32_t addend = 0;
};

/// Where the caller's value of a register is.
struct RegisterRule {
  enum class Kind : std::uint8_t {
    same,
    undefined,
    saved_at_cfa,       ///< `*(cfa + offset)`
    is_cfa,             ///< `cfa + offset`
    in_register,        ///< `reg`
    saved_at_register,  ///< `*(reg + offset)`
    expression,         ///< Any other DWARF expression.
  };
  Kind kind = Kind::same;
  std::uint8_t reg = 0;
  std::int32_t offset = 0;
};

/// All that the call frame information says about one address.
struct Row {
  CfaRule cfa;
  std::array<RegisterRule, arch::dwarf::count> registers;

  /// Whether stepping takes an evaluator of DWARF expressions.
  [[nodiscard]] bool needs_expressions() const noexcept {
    return cfa.kind == CfaRule::Kind::expression ||
           registers[arch::dwarf::rip].kind == RegisterRule::Kind::expression ||
           registers[arch::dwarf::rsp].kind == RegisterRule::Kind::expression ||
           registers[arch::dwarf::rbp].kind == RegisterRule::Kind::expression;
  }
};

/// Runs the entry's program up to `address`. Nothing if it is malformed. Signal-safe.
[[nodiscard]] std::optional<Row> row_at(const Fde& fde, std::uintptr_t address) noexcept;

/// The caller's registers, as far as they can be known. Nothing if its pc or stack pointer cannot. Signal-safe.
[[nodiscard]] std::optional<arch::Registers> apply_row(const Row& row, const arch::Registers& callee,
                                                       CheckedMemory& memory) noexcept;

}  // namespace profrt::unwind
