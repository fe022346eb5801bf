#pragma once

// See arch/cpu.h.

#include <elf.h>
#include <sys/auxv.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/arch/aarch64/instruction.h"

// clang's __builtin_dwarf_cfa gives the frame pointer here.
#if __has_builtin(__builtin_sponentry)
#define PROFRT_OWN_CFA() __builtin_sponentry()
#else
#define PROFRT_OWN_CFA() __builtin_dwarf_cfa()
#endif

namespace profrt::arch {

inline constexpr std::uintptr_t red_zone_size = 0;
constexpr std::string_view vdso_clock_gettime = "__kernel_clock_gettime";
constexpr std::array<std::uint32_t, 4> import_relocations = {R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT, R_AARCH64_ABS64,
                                                             R_AARCH64_COPY};
inline constexpr bool has_large_pages = true;
/// A compiler puts other instructions between the two halves of an address.
inline constexpr std::size_t address_load_size = 8 * instruction_size;
inline constexpr std::uint64_t default_floating_point_state = 0;
/// The counter runs at between 19 MHz and 1 GHz.
inline constexpr std::uint64_t cycles_in_a_moment = 128;

/// The claim to change x30 makes the function set up its frame first.
[[gnu::always_inline]] inline std::uintptr_t stack_pointer() noexcept {
  std::uintptr_t value = 0;
  asm volatile("mov %0, sp" : "=r"(value) : : "x30");
  return value;
}

inline std::uintptr_t thread_pointer() noexcept {
  std::uintptr_t value = 0;
  asm("mrs %0, tpidr_el0" : "=r"(value));
  return value;
}

[[gnu::always_inline]] inline long enter_kernel(long number, const std::array<long, 6>& arguments) noexcept {
  // No call may come between a register variable's assignment and its use.
  const long first = arguments[0], second = arguments[1], third = arguments[2];
  const long fourth = arguments[3], fifth = arguments[4], sixth = arguments[5];
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = first;
  register long x1 asm("x1") = second;
  register long x2 asm("x2") = third;
  register long x3 asm("x3") = fourth;
  register long x4 asm("x4") = fifth;
  register long x5 asm("x5") = sixth;
  asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
  return x0;
}

/// FPCR in the upper half, and FPSR in the lower.
inline std::uint64_t swap_floating_point_state(std::uint64_t state) noexcept {
  std::uint64_t control = 0;
  std::uint64_t status = 0;
  asm volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(status) : : "memory");
  // Writing this one drains the pipeline.
  if (control != state >> 32) asm volatile("msr fpcr, %0" : : "r"(state >> 32) : "memory");
  asm volatile("msr fpsr, %0" : : "r"(state & UINT32_MAX) : "memory");
  return control << 32 | status;
}

/// `yield` takes no time on a core that has one thread.
inline void spin_pause() noexcept { asm volatile("isb"); }

inline std::uint64_t cycle_counter() noexcept {
  std::uint64_t value = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(value));
  return value;
}

/// The empty statements keep the compiler from turning the loops into a call.
[[gnu::always_inline]] inline void fill_bytes(void* destination, int value, std::size_t size) noexcept {
  const std::uint64_t word = 0x0101'0101'0101'0101U * static_cast<std::uint8_t>(value);
  auto* next = static_cast<char*>(destination);
  for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
    __builtin_memcpy(next, &word, sizeof word);
    asm volatile("" : "+r"(next));
  }
  for (; size > 0; --size, ++next) {
    *next = static_cast<char>(value);
    asm volatile("" : "+r"(next));
  }
}

[[gnu::always_inline]] inline std::uintptr_t select_if_different(std::uintptr_t value, std::uintptr_t other,
                                                                 std::uintptr_t otherwise) noexcept {
  asm("cmp %1, %2; csel %0, %1, %0, ne" : "+r"(otherwise) : "r"(value), "r"(other) : "cc");
  return otherwise;
}

/// Which bits hold the signature depends on the kernel's size of address, so the processor is asked. `xpaclri` does
/// nothing on one that cannot sign.
[[gnu::always_inline]] inline std::uintptr_t strip_return_address(std::uintptr_t saved) noexcept {
  register std::uintptr_t x30 asm("x30") = saved;
  asm("hint 7" : "+r"(x30));
  return x30;
}

[[gnu::always_inline]] inline std::uintptr_t strip_tag(std::uintptr_t pointer) noexcept { return pointer << 8 >> 8; }

/// PSTATE.TCO, which only a processor with memory tagging has.
class UncheckedTags {
 public:
  UncheckedTags() noexcept {
    if (!has_tagging()) return;
    asm volatile("mrs %0, s3_3_c4_c2_7" : "=r"(before_));
    set(std::uint64_t{1} << 25);
  }
  ~UncheckedTags() {
    if (before_ == 0) set(0);
  }
  UncheckedTags(const UncheckedTags&) = delete;
  UncheckedTags& operator=(const UncheckedTags&) = delete;

 private:
  static void set(std::uint64_t value) noexcept { asm volatile("msr s3_3_c4_c2_7, %0" : : "r"(value) : "memory"); }

  static bool has_tagging() noexcept {
    constexpr unsigned long feature = 1 << 18;
    static constinit std::atomic<unsigned long> features{0};
    if (features.load(std::memory_order_relaxed) == 0) features = getauxval(AT_HWCAP2) | 1;
    return (features.load(std::memory_order_relaxed) & feature) != 0;
  }

  std::uint64_t before_ = 1;
};

/// PROT_BTI. A linker puts that property first.
template <typename Properties>
int code_guard(Properties properties) noexcept {
  constexpr std::uint32_t feature_property = 0xc0000000;
  constexpr unsigned long has_bti = 1 << 17;
  std::array<std::uint32_t, 3> first{};
  if (const auto note = properties(); note.size() >= sizeof first) __builtin_memcpy(&first, note.data(), sizeof first);
  return first[0] == feature_property && (first[2] & 1) != 0 && (getauxval(AT_HWCAP2) & has_bti) != 0 ? 0x10 : 0;
}

inline void* resolve_ifunc(std::uintptr_t resolver) noexcept {
  constexpr std::uint64_t has_second_argument = std::uint64_t{1} << 62;
  const std::array<std::uint64_t, 3> features{3 * sizeof(std::uint64_t), getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
  return reinterpret_cast<void* (*)(std::uint64_t, const void*)>(resolver)(features[1] | has_second_argument,
                                                                           &features);
}

/// `adr`, or `adrp` and a later `add` to its register.
inline std::uintptr_t loaded_address(std::uintptr_t place) noexcept {
  if (place % instruction_size != 0) return 0;
  const Instruction first = Instruction::at(place);
  if (!first.forms_address()) return 0;
  if (!first.forms_page()) return first.formed_address(place);
  for (std::size_t offset = instruction_size; offset < address_load_size; offset += instruction_size) {
    const Instruction later = Instruction::at(place + offset);
    if (later.adds_constant() && later.base() == first.result()) return first.formed_address(place) + later.constant();
  }
  return 0;
}

}  // namespace profrt::arch
