#pragma once

// As much of the A64 instruction set as walks and detours need. All of it is signal-safe.

#include <cstddef>
#include <cstdint>
#include <optional>

namespace profrt::arch {

inline constexpr std::size_t instruction_size = 4;

/// Registers as instructions number them. 31 is the stack pointer in some fields, and zero in the others.
namespace encoded {
enum Register : std::uint8_t { ip0 = 16, ip1 = 17, fp = 29, lr = 30, sp = 31, none = 32 };
}

enum class Flow : std::uint8_t {
  goes_on,
  branch,  ///< By a distance, if a condition holds.
  jump,
  call,
  computed_jump,
  computed_call,
  returns,
  traps,
};

/// A load or a store at a constant distance from a register.
struct Transfer {
  bool is_load;
  /// `none` unless it is a general register that is loaded, or one that is stored whole.
  std::uint8_t first;
  std::uint8_t second;
  bool is_whole;  ///< Each register has 8 bytes.
  std::int32_t offset;
  std::int32_t added_to_base;
};

struct Instruction {
  std::uint32_t bits;

  static constexpr std::uint32_t nop = 0xd503201f;
  static constexpr std::uint32_t landing_pad = 0xd503245f;  ///< `bti c`
  static constexpr std::uint32_t system_call = 0xd4000001;

  [[nodiscard]] static Instruction at(std::uintptr_t readable) noexcept {
    Instruction instruction{};
    __builtin_memcpy(&instruction.bits, reinterpret_cast<const void*>(readable), instruction_size);
    return instruction;
  }

  [[nodiscard]] constexpr bool matches(std::uint32_t mask, std::uint32_t value) const noexcept {
    return (bits & mask) == value;
  }
  [[nodiscard]] constexpr std::uint32_t field(int low, int count) const noexcept {
    return bits >> low & ((1U << count) - 1);
  }
  [[nodiscard]] constexpr std::int32_t signed_field(int low, int count) const noexcept {
    return static_cast<std::int32_t>(bits << (32 - low - count)) >> (32 - count);
  }
  /// The usual places of registers.
  [[nodiscard]] constexpr unsigned result() const noexcept { return field(0, 5); }
  [[nodiscard]] constexpr unsigned base() const noexcept { return field(5, 5); }

  [[nodiscard]] Flow flow() const noexcept;
  /// Where a branch, jump or call by a distance leads.
  [[nodiscard]] std::uintptr_t target(std::uintptr_t place) const noexcept;
  /// The register that holds the target of a computed jump or call, or of a return.
  [[nodiscard]] constexpr unsigned target_register() const noexcept {
    return matches(0xfffffbff, 0xd65f0bff) ? unsigned{encoded::lr} : base();
  }

  [[nodiscard]] constexpr bool is_hint() const noexcept { return matches(0xfffff01f, nop); }
  /// `paciasp` or `pacibsp`, which are landing pads too.
  [[nodiscard]] constexpr bool signs_return_address() const noexcept { return matches(0xffffffbf, 0xd503233f); }
  [[nodiscard]] constexpr bool is_landing_pad() const noexcept { return matches(0xffffff7f, landing_pad); }

  /// `adr` or `adrp`.
  [[nodiscard]] constexpr bool forms_address() const noexcept { return matches(0x1f000000, 0x10000000); }
  [[nodiscard]] constexpr bool forms_page() const noexcept { return matches(0x9f000000, 0x90000000); }
  [[nodiscard]] constexpr std::uintptr_t formed_address(std::uintptr_t place) const noexcept {
    const std::int64_t distance = std::int64_t{signed_field(5, 19)} * 4 + field(29, 2);
    return forms_page() ? ((place >> 12) + distance) << 12 : place + distance;
  }
  [[nodiscard]] constexpr bool loads_literal() const noexcept { return matches(0x3b000000, 0x18000000); }

  /// `add` or `sub` of 64 bits that sets no flag, and so also `mov` to or from the stack pointer.
  [[nodiscard]] constexpr bool adds_constant() const noexcept { return matches(0xbf800000, 0x91000000); }
  [[nodiscard]] constexpr std::int32_t constant() const noexcept {
    const auto size = static_cast<std::int32_t>(field(10, 12) << (12 * field(22, 1)));
    return field(30, 1) != 0 ? -size : size;
  }

  [[nodiscard]] std::optional<Transfer> transfer() const noexcept;
  /// Whether it may change that general register, or the stack pointer, other than by a call.
  [[nodiscard]] bool writes(unsigned number) const noexcept;
};

}  // namespace profrt::arch
