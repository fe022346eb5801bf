#include "runtime/arch/aarch64/instruction.h"

namespace profrt::arch {

Flow Instruction::flow() const noexcept {
  if (matches(0x7c000000, 0x14000000)) return field(31, 1) != 0 ? Flow::call : Flow::jump;
  // `b.cond`; `cbz`, `tbz` and their opposites.
  if (matches(0xff000000, 0x54000000) || matches(0x7c000000, 0x34000000)) return Flow::branch;
  // With or without authentication.
  if (matches(0xfe9f0000, 0xd61f0000) && field(21, 2) != 3)
    return field(21, 2) == 0 ? Flow::computed_jump : field(21, 2) == 1 ? Flow::computed_call : Flow::returns;
  // `udf`; `brk`, `hlt` and all else that raises an exception, but for `svc`.
  const bool traps = matches(0xffff0000, 0) || (matches(0xff000000, 0xd4000000) && !matches(0xffe0001f, system_call));
  return traps ? Flow::traps : Flow::goes_on;
}

std::uintptr_t Instruction::target(std::uintptr_t place) const noexcept {
  const std::int64_t count = matches(0x7c000000, 0x14000000)   ? signed_field(0, 26)
                             : matches(0x7e000000, 0x36000000) ? signed_field(5, 14)
                                                               : signed_field(5, 19);
  return place + count * instruction_size;
}

std::optional<Transfer> Instruction::transfer() const noexcept {
  const bool is_vector = field(26, 1) != 0;
  const unsigned size = field(30, 2);
  Transfer found{field(22, 1) != 0, encoded::none, encoded::none, false, 0, 0};
  std::int32_t distance = 0;
  unsigned indexing = 0;  // 1 adds to the base afterwards, and 3 beforehand.
  const bool is_pair = matches(0x3a000000, 0x28000000);
  if (is_pair) {
    // With the size 1, a store is `stgp`, whose unit is 16 bytes.
    const unsigned shift = is_vector ? 2 + size : size == 1 && !found.is_load ? 4 : 2 + size / 2;
    distance = signed_field(15, 7) * (1 << shift);
    indexing = field(23, 2);
    found.is_whole = !is_vector && size == 2;
  } else if (matches(0x3b000000, 0x39000000) || matches(0x3b200000, 0x38000000)) {
    const bool is_scaled = field(24, 1) != 0;
    const unsigned shift = is_vector ? size + 4 * field(23, 1) : size;
    distance = is_scaled ? static_cast<std::int32_t>(field(10, 12) << shift) : signed_field(12, 9);
    indexing = is_scaled ? 0 : field(10, 2);
    found.is_whole = !is_vector && size == 3 && field(23, 1) == 0;
    // Loads that extend the sign. With the largest size, that is a prefetch.
    if (!is_vector && field(23, 1) != 0) found.is_load = size != 3;
  } else {
    return std::nullopt;
  }
  found.offset = indexing == 1 ? 0 : distance;
  found.added_to_base = indexing % 2 == 1 ? distance : 0;
  if (!is_vector && (found.is_load || found.is_whole)) {
    const auto unless_zero = [](unsigned number) { return number == encoded::sp ? unsigned{encoded::none} : number; };
    found.first = unless_zero(result());
    if (is_pair) found.second = unless_zero(field(10, 5));
  }
  return found;
}

bool Instruction::writes(unsigned number) const noexcept {
  if (const std::optional<Transfer> moved = transfer()) {
    return (moved->added_to_base != 0 && base() == number) ||
           (moved->is_load && (moved->first == number || moved->second == number));
  }
  // Loads and stores of vector structures, and stores of tags, that add to their base.
  if ((matches(0xbe800000, 0x0c800000) || matches(0xff200400, 0xd9200400)) && base() == number) return true;
  if (result() != number) return false;
  // `addvl` and `addpl`
  if (matches(0xffa0f000, 0x04205000)) return true;
  if (number == encoded::sp) {
    // `add` and `sub` of a constant or an extended register; `and`, `orr` and `eor` of a constant.
    return matches(0x3f000000, 0x11000000) || matches(0x3fe00000, 0x0b200000) ||
           (matches(0x1f800000, 0x12000000) && field(29, 2) != 3);
  }
  const bool computes = matches(0x1c000000, 0x10000000) || matches(0x0e000000, 0x0a000000);
  // The other loads of general registers, and atomic operations.
  const bool loads =
      matches(0x0e000000, 0x08000000) && (field(22, 2) != 0 || loads_literal() || matches(0x3b200c00, 0x38200000));
  // `mrs`; conversions and moves from a floating-point register; `umov` and `smov`.
  const bool copies = matches(0xfff00000, 0xd5300000) || matches(0xbfe0ec00, 0x0e002c00) ||
                      (matches(0x7f20fc00, 0x1e200000) && field(17, 2) != 1 && field(16, 3) != 7);
  return computes || loads || copies;
}

}  // namespace profrt::arch
