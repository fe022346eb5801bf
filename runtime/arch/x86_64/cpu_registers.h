#pragma once

// See arch/registers.h.

#include <ucontext.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace profrt::arch {

namespace dwarf {
enum Register : std::uint8_t { rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8, r9, r10, r11, r12, r13, r14, r15, rip };

inline constexpr unsigned count = rip + 1;
inline constexpr unsigned sp = rsp;
inline constexpr unsigned fp = rbp;
inline constexpr unsigned pc = rip;
inline constexpr unsigned return_address = rip;
constexpr std::array<std::uint8_t, 6> syscall_arguments = {rdi, rsi, rdx, r10, r8, r9};
constexpr std::array<std::uint8_t, 6> callee_saved = {rbx, rbp, r12, r13, r14, r15};
}  // namespace dwarf

inline constexpr unsigned context_register_count = dwarf::count;

[[nodiscard]] constexpr std::size_t offset_in_context(unsigned number) noexcept {
  constexpr std::uint8_t slots[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
                                    REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  return offsetof(mcontext_t, gregs) + slots[number] * sizeof(greg_t);
}

[[nodiscard]] constexpr std::optional<std::uintptr_t> constant_register(unsigned) noexcept { return std::nullopt; }

/// The instruction leaves its return address in rcx.
template <typename IsReadable>
[[nodiscard]] bool is_after_system_call(const mcontext_t& context, IsReadable) noexcept {
  return context.gregs[REG_RIP] == context.gregs[REG_RCX];
}

struct CallFrame {
  std::array<std::uintptr_t, dwarf::callee_saved.size()> values;
  std::uintptr_t return_address;

  [[nodiscard]] std::uintptr_t caller_fp() const noexcept { return values[1]; }
  [[nodiscard]] std::uintptr_t caller_sp() const noexcept { return reinterpret_cast<std::uintptr_t>(this + 1); }
};

}  // namespace profrt::arch
