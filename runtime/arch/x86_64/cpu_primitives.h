#pragma once

// See arch/cpu.h.

#include <elf.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#define PROFRT_OWN_CFA() __builtin_dwarf_cfa()

namespace profrt::arch {

inline constexpr std::uintptr_t red_zone_size = 128;
constexpr std::string_view vdso_clock_gettime = "__vdso_clock_gettime";
constexpr std::array<std::uint32_t, 4> import_relocations = {R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, R_X86_64_64,
                                                             R_X86_64_COPY};
inline constexpr bool has_large_pages = false;
inline constexpr std::size_t address_load_size = 7;
inline constexpr std::uint64_t default_floating_point_state = 0x1f80;

inline std::uintptr_t stack_pointer() noexcept {
  std::uintptr_t value = 0;
  asm volatile("mov %%rsp, %0" : "=r"(value));
  return value;
}

inline std::uintptr_t thread_pointer() noexcept {
  std::uintptr_t value = 0;
  asm("mov %%fs:0, %0" : "=r"(value));
  return value;
}

[[gnu::always_inline]] inline long enter_kernel(long number, const std::array<long, 6>& arguments) noexcept {
  // No call may come between a register variable's assignment and its use.
  const long first = arguments[0], second = arguments[1], third = arguments[2];
  const long fourth = arguments[3], fifth = arguments[4], sixth = arguments[5];
  register long r10 asm("r10") = fourth;
  register long r8 asm("r8") = fifth;
  register long r9 asm("r9") = sixth;
  asm volatile("syscall"
               : "+a"(number)
               : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
               : "rcx", "r11", "memory");
  return number;
}

/// MXCSR. The x87's flags do not matter, since nothing here uses it.
inline std::uint64_t swap_floating_point_state(std::uint64_t state) noexcept {
  const unsigned before = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(static_cast<unsigned>(state));
  return before;
}

inline void spin_pause() noexcept { __builtin_ia32_pause(); }

inline constexpr std::uint64_t cycles_in_a_moment = 1 << 14;

inline std::uint64_t cycle_counter() noexcept { return __builtin_ia32_rdtsc(); }

[[gnu::always_inline]] inline void fill_bytes(void* destination, int value, std::size_t size) noexcept {
  asm volatile("rep stosb" : "+D"(destination), "+c"(size) : "a"(value) : "memory");
}

[[gnu::always_inline]] inline std::uintptr_t select_if_different(std::uintptr_t value, std::uintptr_t other,
                                                                 std::uintptr_t otherwise) noexcept {
  asm("cmp %1, %2; cmovne %1, %0" : "+r"(otherwise) : "r"(value), "r"(other) : "cc");
  return otherwise;
}

[[gnu::always_inline]] inline std::uintptr_t strip_return_address(std::uintptr_t saved) noexcept { return saved; }

[[gnu::always_inline]] inline std::uintptr_t strip_tag(std::uintptr_t pointer) noexcept { return pointer; }

struct [[maybe_unused]] UncheckedTags {};

template <typename Properties>
int code_guard(Properties) noexcept {
  return 0;
}

inline void* resolve_ifunc(std::uintptr_t resolver) noexcept { return reinterpret_cast<void* (*)()>(resolver)(); }

/// `lea OFFSET(%rip), REGISTER`
inline std::uintptr_t loaded_address(std::uintptr_t place) noexcept {
  std::uint32_t start = 0;
  __builtin_memcpy(&start, reinterpret_cast<const void*>(place), sizeof start);
  if ((start & 0xc7'ff'fb) != 0x05'8d'48) return 0;
  std::int32_t offset = 0;
  __builtin_memcpy(&offset, reinterpret_cast<const void*>(place + 3), sizeof offset);
  return place + address_load_size + offset;
}

}  // namespace profrt::arch
