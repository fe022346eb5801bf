#pragma once

#include <ucontext.h>

#include <array>
#include <cstdint>
#include <optional>

namespace profrt::arch {

inline constexpr std::uintptr_t page_size = 4096;
/// A function may use this much below its stack pointer; signal frames leave it alone.
inline constexpr std::uintptr_t red_zone_size = 128;

/// DWARF's register numbers.
namespace dwarf {
enum Register : std::uint8_t {
  rax,
  rdx,
  rcx,
  rbx,
  rsi,
  rdi,
  rbp,
  rsp,
  r8,
  r9,
  r10,
  r11,
  r12,
  r13,
  r14,
  r15,
  rip,
  count
};
}

/// What a call keeps, in the order in which arch/entry.S leaves it on the stack.
struct CallFrame {
  std::uintptr_t rbx, rbp, r12, r13, r14, r15;
  std::uintptr_t return_address;

  [[nodiscard]] std::uintptr_t caller_sp() const noexcept { return reinterpret_cast<std::uintptr_t>(this + 1); }
};

/// The general registers of one frame. Outside the innermost frame only some have a known value.
class Registers {
 public:
  Registers() = default;

  explicit Registers(const mcontext_t& context) noexcept {
    constexpr int slots[dwarf::count] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
                                         REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (unsigned number = 0; number < dwarf::count; ++number) set(number, context.gregs[slots[number]]);
  }

  explicit Registers(const CallFrame& frame) noexcept {
    set(dwarf::rbx, frame.rbx);
    set(dwarf::rbp, frame.rbp);
    set(dwarf::r12, frame.r12);
    set(dwarf::r13, frame.r13);
    set(dwarf::r14, frame.r14);
    set(dwarf::r15, frame.r15);
    set(dwarf::rip, frame.return_address);
    set(dwarf::rsp, frame.caller_sp());
  }

  [[nodiscard]] std::optional<std::uintptr_t> get(unsigned number) const noexcept {
    if (number >= dwarf::count || (known_ >> number & 1) == 0) return std::nullopt;
    return values_[number];
  }

  void set(unsigned number, std::uintptr_t value) noexcept {
    values_[number] = value;
    known_ |= 1U << number;
  }

 private:
  std::array<std::uintptr_t, dwarf::count> values_{};
  std::uint32_t known_ = 0;
};

[[nodiscard]] inline std::uintptr_t stack_pointer() noexcept {
  std::uintptr_t value = 0;
  asm volatile("mov %%rsp, %0" : "=r"(value));
  return value;
}

/// The calling thread's control block, which is also its pthread_t.
[[nodiscard]] inline std::uintptr_t thread_pointer() noexcept {
  std::uintptr_t value = 0;
  asm("mov %%fs:0, %0" : "=r"(value));
  return value;
}

}  // namespace profrt::arch
