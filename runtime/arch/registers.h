#pragma once

// Registers go by their DWARF numbers. All of it is signal-safe. Each CPU's cpu_registers.h defines:
//
//   dwarf::count              Registers from this number up play no part in finding a caller. At most 64.
//   dwarf::sp, fp, pc         The stack pointer, the frame pointer and the program counter.
//   dwarf::return_address     The column of unwind tables that gives the caller's pc: the link register, or else `pc`.
//   dwarf::syscall_arguments  Those that hold a system call's six arguments.
//   dwarf::callee_saved       Those that a call keeps.
//   context_register_count    Registers below this number are in an mcontext_t, at `offset_in_context(number)`.
//   constant_register         The value of one from `count` up that unwind tables use, and that no frame changes.
//   is_after_system_call      Whether a signal came just as a system call returned. It may ask if code is readable.
//   CallFrame                 What entry.S saves: the `values` of the callee-saved registers, the `return_address`,
//                             `caller_fp()` and `caller_sp()`.

#include <ucontext.h>

#include <array>
#include <cstdint>
#include <optional>

#include "cpu_registers.h"
#include "runtime/arch/cpu.h"

namespace profrt::arch {

/// A call leaves its return address in a register, and not on the stack.
inline constexpr bool has_link_register = dwarf::return_address != dwarf::pc;

[[nodiscard, gnu::always_inline]] inline std::uintptr_t register_in(const mcontext_t& context,
                                                                    unsigned number) noexcept {
  std::uintptr_t value = 0;
  __builtin_memcpy(&value, reinterpret_cast<const char*>(&context) + offset_in_context(number), sizeof value);
  return value;
}

inline void set_register_in(mcontext_t& context, unsigned number, std::uintptr_t value) noexcept {
  __builtin_memcpy(reinterpret_cast<char*>(&context) + offset_in_context(number), &value, sizeof value);
}

[[nodiscard]] inline std::uintptr_t pc_of(const mcontext_t& context) noexcept {
  return register_in(context, dwarf::pc);
}

[[nodiscard]] inline std::uintptr_t sp_of(const mcontext_t& context) noexcept {
  return register_in(context, dwarf::sp);
}

/// The general registers of one frame. Outside the innermost frame only some have a known value.
class Registers {
 public:
  Registers() = default;

  explicit Registers(const mcontext_t& context) noexcept {
#pragma GCC unroll 64
    for (unsigned number = 0; number < context_register_count; ++number) set(number, register_in(context, number));
  }

  explicit Registers(const CallFrame& frame) noexcept {
#pragma GCC unroll 64
    for (std::size_t i = 0; i < frame.values.size(); ++i) set(dwarf::callee_saved[i], frame.values[i]);
    set(dwarf::pc, strip_return_address(frame.return_address));
    set(dwarf::sp, frame.caller_sp());
  }

  [[nodiscard]] std::optional<std::uintptr_t> get(unsigned number) const noexcept {
    if (number >= dwarf::count) return constant_register(number);
    if ((known_ >> number & 1) == 0) return std::nullopt;
    return values_[number];
  }

  void set(unsigned number, std::uintptr_t value) noexcept {
    values_[number] = value;
    known_ |= std::uint64_t{1} << number;
  }

 private:
  std::array<std::uintptr_t, dwarf::count> values_{};
  std::uint64_t known_ = 0;
};

}  // namespace profrt::arch
