#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace profrt::arch {

inline constexpr std::size_t longest_instruction = 15;

/// Register numbers as instructions encode them, which differ from DWARF's.
namespace encoded {
inline constexpr int rbx = 3;
inline constexpr int rsp = 4;
inline constexpr int rbp = 5;
inline constexpr int r12 = 12;
inline constexpr int rip = 16;
inline constexpr int none = -1;
}  // namespace encoded

/// An x86-64 instruction, decoded as far as following the stack pointer and the flow of control needs.
struct Instruction {
  enum class Map : std::uint8_t { one_byte, two_byte, other };

  std::uint8_t size = 0;
  Map map = Map::one_byte;
  std::uint8_t opcode = 0;
  bool wide = false;                     ///< 64-bit operands.
  int opcode_register = 0;               ///< The register in the opcode's low bits, as in `push`.
  int reg = encoded::none;               ///< ModRM's register field.
  int operation = encoded::none;         ///< The same field where it extends the opcode.
  int rm_register = encoded::none;       ///< The other operand, if it is a register.
  int base = encoded::none;              ///< The other operand, if it is memory at `base + displacement` with no index.
  std::uint8_t displacement_offset = 0;  ///< Where in the instruction that is.
  std::int32_t displacement = 0;
  std::int64_t immediate = 0;
};

/// Nothing if `code` does not start with a whole instruction of a known length. Signal-safe.
[[nodiscard]] std::optional<Instruction> decode_instruction(std::span<const std::uint8_t> code) noexcept;

}  // namespace profrt::arch
