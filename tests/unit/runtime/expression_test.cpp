#include "runtime/unwind/dwarf/expression.h"

#include <doctest/doctest.h>

#include <vector>

namespace profrt::tests {
namespace {

namespace op = unwind::op;
using Code = std::vector<std::uint8_t>;

constexpr std::uintptr_t stored_word = 0x1122'3344'5566'7788;

constexpr std::uint8_t lit(int value) { return op::lit0 + value; }

/// Register 3 points at `stored_word`, register 4 holds 100, and no other is known.
std::optional<std::intptr_t> value_of(const Code& code, std::optional<std::uintptr_t> initial = std::nullopt) {
  arch::Registers registers;
  registers.set(3, reinterpret_cast<std::uintptr_t>(&stored_word));
  registers.set(4, 100);
  unwind::CheckedMemory memory;
  const auto start = reinterpret_cast<std::uintptr_t>(code.data());
  return evaluate(unwind::ByteReader({start, start + code.size()}), initial, registers, memory);
}

TEST_CASE("an expression's constants have their sizes and signs") {
  CHECK(value_of({lit(31)}) == 31);
  CHECK(value_of({op::const1u, 0xff}) == 255);
  CHECK(value_of({op::const1s, 0xff}) == -1);
  CHECK(value_of({op::const2u, 0, 0x80}) == 0x8000);
  CHECK(value_of({op::const2s, 0, 0x80}) == -0x8000);
  CHECK(value_of({op::const4u, 0, 0, 0, 0x80}) == 0x8000'0000);
  CHECK(value_of({op::const4s, 0, 0, 0, 0x80}) == INT32_MIN);
  for (const std::uint8_t wide : {op::const8u, op::const8s, op::addr})
    CHECK(value_of({wide, 1, 0, 0, 0, 0, 0, 0, 2}) == 0x0200'0000'0000'0001);
  CHECK(value_of({op::constu, 0x80, 1}) == 128);
  CHECK(value_of({op::consts, 0x7e}) == -2);
  CHECK(value_of({op::gnu_encoded_addr, 0x02, 0x34, 0x12}) == 0x1234);
}

TEST_CASE("an expression's operators take their operands in DWARF's order, and with its signs") {
  struct Case {
    std::uint8_t operation;
    std::intptr_t result;  ///< Of -13 and 3.
  };
  const Case cases[] = {{op::plus, -10},
                        {op::minus, -16},
                        {op::mul, -39},
                        {op::div, -4},
                        {op::mod, 0},
                        {op::bit_and, 3},
                        {op::bit_or, -13},
                        {op::bit_xor, -16},
                        {op::shl, -104},
                        {op::shra, -2},
                        {op::shr, 0x1fff'ffff'ffff'fffe},
                        {op::eq, 0},
                        {op::ne, 1},
                        {op::lt, 1},
                        {op::le, 1},
                        {op::gt, 0},
                        {op::ge, 0}};
  for (const Case& next : cases) {
    CAPTURE(int{next.operation});
    CHECK(value_of({lit(13), op::neg, lit(3), next.operation}) == next.result);
  }
  CHECK(value_of({lit(3), lit(3), op::le}) == 1);
  CHECK(value_of({lit(3), lit(3), op::ge}) == 1);
  CHECK(value_of({lit(5), op::neg, op::abs}) == 5);
  CHECK(value_of({lit(5), op::bit_not}) == -6);
  CHECK(value_of({op::plus_uconst, 8, op::nop}, 40) == 48);
  CHECK(value_of({lit(1), lit(1), op::neg, op::shl}) == 0);
  CHECK(value_of({lit(1), op::const1u, 63, op::shl, lit(1), op::neg, op::div}) == INT64_MIN);
}

TEST_CASE("an expression can rearrange its stack") {
  const auto top_after = [](Code more) {
    more.insert(more.begin(), {lit(1), lit(2), lit(3)});
    return value_of(more);
  };
  CHECK(top_after({op::dup, op::plus}) == 6);
  CHECK(top_after({op::over}) == 2);
  CHECK(top_after({op::pick, 2}) == 1);
  CHECK(top_after({op::swap, op::minus}) == 1);
  CHECK(top_after({op::rot}) == 2);
  CHECK(top_after({op::rot, op::drop}) == 1);
  CHECK(top_after({op::rot, op::drop, op::drop}) == 3);
}

TEST_CASE("an expression reads registers and memory") {
  CHECK(value_of({op::breg0 + 4, 0x7f}) == 99);
  CHECK(value_of({op::bregx, 4, 1}) == 101);
  CHECK(value_of({op::reg0 + 4}) == 100);
  CHECK(value_of({op::regx, 4}) == 100);
  CHECK(value_of({op::breg0 + 3, 0, op::deref}) == stored_word);
  CHECK(value_of({op::breg0 + 3, 1, op::deref_size, 2}) == 0x6677);
}

TEST_CASE("an expression can branch and loop") {
  CHECK(value_of({lit(1), op::skip, 1, 0, lit(2)}) == 1);
  CHECK(value_of({lit(1), lit(0), op::bra, 1, 0, lit(2)}) == 2);
  // Doubles 1, five times.
  CHECK(value_of({lit(1), lit(5), op::swap, lit(2), op::mul, op::swap, lit(1), op::minus, op::dup, op::bra, 0xf6, 0xff,
                  op::drop}) == 32);
}

TEST_CASE("a faulty expression has no value") {
  const Code faulty[] = {{},
                         {op::plus},
                         {op::const4u, 1},
                         {lit(1), lit(0), op::div},
                         {lit(1), lit(0), op::mod},
                         {lit(1), op::pick, 1},
                         {lit(1), lit(1), op::rot},
                         {lit(8), op::deref},
                         {op::breg0 + 3, 0, op::deref_size, 9},
                         {op::breg0 + 5, 0},
                         {op::regx, 0x84, 0x80, 0x80, 0x80, 0x10},
                         {lit(1), op::skip, 1, 0},
                         {lit(1), op::skip, 0xfb, 0xff},
                         {lit(1), op::skip, 0xfd, 0xff},
                         {lit(1), op::skip, 0xfc, 0xff},
                         {lit(1), lit(1), 0xe0}};
  for (const Code& code : faulty) {
    CAPTURE(&code - faulty);
    CHECK(!value_of(code));
  }
}

}  // namespace
}  // namespace profrt::tests
