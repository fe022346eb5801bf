#pragma once

#include <cstdint>

#include "runtime/arch/aarch64/instruction.h"
#include "runtime/unwind/checked_memory.h"

namespace profrt::unwind {

/// Where there can be none, the instruction is one that traps. Signal-safe.
[[nodiscard]] inline arch::Instruction instruction_at(std::uintptr_t address, CheckedMemory& memory) noexcept {
  const bool is_there =
      address % arch::instruction_size == 0 && !memory.window(address, arch::instruction_size).empty();
  return is_there ? arch::Instruction::at(address) : arch::Instruction{0};
}

/// Where a call of `target` arrives, past the PLT stubs and the veneers that linkers put in between. Signal-safe.
[[nodiscard]] std::uintptr_t skip_stubs(std::uintptr_t target, CheckedMemory& memory) noexcept;

}  // namespace profrt::unwind
