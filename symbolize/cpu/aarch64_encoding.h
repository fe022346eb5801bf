#pragma once

// The fields of A64 instructions, each of which is one aligned word.

#include <cstdint>
#include <optional>

namespace profrt::symbolize::aarch64 {

inline constexpr std::uint64_t instruction_size = 4;

struct Word {
  std::uint32_t bits = 0;  ///< 0 is no instruction.
  std::uint64_t address = 0;

  [[nodiscard]] bool is(std::uint32_t mask, std::uint32_t value) const { return (bits & mask) == value; }
  [[nodiscard]] std::uint32_t field(unsigned lowest, unsigned width) const {
    return (bits >> lowest) & ((1U << width) - 1);
  }
  /// Sign-extended, for sums that wrap.
  [[nodiscard]] std::uint64_t signed_field(unsigned lowest, unsigned width) const {
    const std::uint64_t sign = std::uint64_t{1} << (width - 1);
    return (field(lowest, width) ^ sign) - sign;
  }
  [[nodiscard]] unsigned destination() const { return field(0, 5); }
  [[nodiscard]] unsigned source() const { return field(5, 5); }

  [[nodiscard]] bool is_nop() const { return bits == 0xd503201f; }
  [[nodiscard]] bool is_bti() const { return is(0xffffff3f, 0xd503241f); }
  /// `nop`, `bti`, and the instructions that sign or check a pointer in a fixed register.
  [[nodiscard]] bool is_hint() const { return is(0xfffff01f, 0xd503201f); }
  [[nodiscard]] bool is_b() const { return is(0xfc000000, 0x14000000); }
  [[nodiscard]] bool is_bl() const { return is(0xfc000000, 0x94000000); }
  [[nodiscard]] bool is_br(unsigned target) const { return bits == (0xd61f0000 | target << 5); }
  /// `br`, `ret` and their forms that check a signature.
  [[nodiscard]] bool leaves_by_register() const { return is(0xfe200000, 0xd6000000); }
  [[nodiscard]] bool is_conditional_branch() const {
    return is(0xff000000, 0x54000000) || is(0x7c000000, 0x34000000);  // b.cond; cbz, cbnz, tbz and tbnz
  }
  [[nodiscard]] bool is_adr() const { return is(0x9f000000, 0x10000000); }
  [[nodiscard]] bool is_adrp() const { return is(0x9f000000, 0x90000000); }
  /// `add xD, xN, #immediate` and `ldr xD, [xN, #8 * immediate]`.
  [[nodiscard]] bool is_add() const { return is(0xffc00000, 0x91000000); }
  [[nodiscard]] bool is_ldr() const { return is(0xffc00000, 0xf9400000); }
  [[nodiscard]] std::uint64_t immediate() const { return field(10, 12); }
  [[nodiscard]] bool is_literal_load() const { return is(0x3b000000, 0x18000000); }

  /// The address that an instruction gives relative to its own: that of a branch's target, a literal or a page.
  [[nodiscard]] std::optional<std::uint64_t> target() const {
    if (is_b() || is_bl()) return address + signed_field(0, 26) * instruction_size;
    if (is(0x7e000000, 0x36000000)) return address + signed_field(5, 14) * instruction_size;  // tbz and tbnz
    if (is_conditional_branch() || is_literal_load()) return address + signed_field(5, 19) * instruction_size;
    const std::uint64_t distance = signed_field(5, 19) * 4 + field(29, 2);
    if (is_adr()) return address + distance;
    if (is_adrp()) return (address & ~std::uint64_t{0xfff}) + (distance << 12);
    return std::nullopt;
  }
};

}  // namespace profrt::symbolize::aarch64
