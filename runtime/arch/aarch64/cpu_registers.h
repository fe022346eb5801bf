#pragma once

// See arch/registers.h.

#include <sys/auxv.h>
#include <ucontext.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/arch/aarch64/instruction.h"

namespace profrt::arch {

namespace dwarf {
inline constexpr unsigned fp = 29;
inline constexpr unsigned return_address = 30;
inline constexpr unsigned sp = 31;
inline constexpr unsigned pc = 32;
inline constexpr unsigned count = pc + 1;
constexpr std::array<std::uint8_t, 6> syscall_arguments = {0, 1, 2, 3, 4, 5};
constexpr std::array<std::uint8_t, 11> callee_saved = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, fp};
}  // namespace dwarf

inline constexpr unsigned context_register_count = dwarf::count;

/// x0 to x30, sp and pc lie in that order.
[[nodiscard]] constexpr std::size_t offset_in_context(unsigned number) noexcept {
  return offsetof(mcontext_t, regs) + number * sizeof(std::uint64_t);
}
static_assert(offset_in_context(dwarf::pc) == offsetof(mcontext_t, pc));

/// The size of a frame that holds SVE vectors is given in terms of VG: how many words a vector has.
[[nodiscard]] inline std::optional<std::uintptr_t> constant_register(unsigned number) noexcept {
  constexpr unsigned vg = 46;
  constexpr unsigned long has_sve = 1 << 22;
  if (number != vg || (getauxval(AT_HWCAP) & has_sve) == 0) return std::nullopt;
  register std::uintptr_t x0 asm("x0");
  asm volatile(".inst 0x04e0e3e0" : "=r"(x0));  // cntd x0
  return std::uintptr_t{x0};
}

/// The call's number stays in x8.
template <typename IsReadable>
[[nodiscard]] bool is_after_system_call(const mcontext_t& context, IsReadable is_readable) noexcept {
  constexpr std::uint64_t most_calls = 1024;
  const std::uintptr_t before = context.pc - instruction_size;
  return context.regs[8] < most_calls && is_readable(before) &&
         Instruction::at(before).bits == Instruction::system_call;
}

/// Its last two words are a frame record.
struct CallFrame {
  std::array<std::uintptr_t, dwarf::callee_saved.size()> values;
  std::uintptr_t return_address;

  [[nodiscard]] std::uintptr_t caller_fp() const noexcept { return values.back(); }
  [[nodiscard]] std::uintptr_t caller_sp() const noexcept { return reinterpret_cast<std::uintptr_t>(this + 1); }
};

}  // namespace profrt::arch
