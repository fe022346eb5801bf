// Our reading of unwind tables against libunwind's, at every instruction of real libraries.

#include <doctest/doctest.h>

#include <random>

#include "runtime/arch/x86_64/instruction.h"
#include "runtime/unwind/rule_lookup.h"
#include "tests/unit/runtime/walks.h"

namespace profrt::tests {
namespace {

namespace dwarf = arch::dwarf;
using unwind::Rule;

/// Registers and a stack in which every word points to some other, so that any rule can be followed and two different
/// rules give different answers.
class Machine {
 public:
  Machine() {
    std::mt19937 random(1);
    const auto any_word = [&] { return reinterpret_cast<std::uintptr_t>(&words_[1024 + random() % (1 << 16)]); };
    std::ranges::generate(words_, any_word);
    for (unsigned number = 0; number < dwarf::count; ++number) registers.set(number, any_word());
    const auto low = reinterpret_cast<std::uintptr_t>(words_.data());
    memory = unwind::CheckedMemory({low, low + words_.size() * 8});
  }

  arch::Registers registers;
  unwind::CheckedMemory memory;

 private:
  std::vector<std::uintptr_t> words_ = std::vector<std::uintptr_t>(1 << 19);
};

struct Comparison {
  std::size_t agreed = 0;
  std::size_t compact = 0;
  std::vector<std::string> differences;
};

void compare_at(std::uintptr_t pc, const unwind::Fde& fde, const os::CodeImage& image, unwind::Libunwind& libunwind,
                Machine& machine, Comparison& result) {
  machine.registers.set(dwarf::rip, pc);
  const std::optional<unwind::Row> row = unwind::row_at(fde, pc);
  if (!row) return result.differences.push_back("no row at " + describe(pc));
  const Rule rule = unwind::compact_rule(*row, fde.is_signal_frame);
  const auto theirs = libunwind.step(image, pc, machine.registers, machine.memory);
  if (rule.kind() == Rule::Kind::root) {
    if (theirs) result.differences.push_back("no root at " + describe(pc));
    return;
  }

  const auto ours = unwind::apply_row(*row, machine.registers, machine.memory);
  bool agrees = ours && theirs;
  // libunwind takes the CFA for the caller's stack pointer even where longjmp's tables name another.
  const bool moves_sp = row->registers[dwarf::rsp].kind != unwind::RegisterRule::Kind::same;
  for (const auto number :
       {dwarf::rip, dwarf::rsp, dwarf::rbp, dwarf::rbx, dwarf::r12, dwarf::r13, dwarf::r14, dwarf::r15}) {
    agrees = agrees && (ours->get(number) == theirs->get(number) || (number == dwarf::rsp && moves_sp));
  }
  if (agrees && rule.kind() <= Rule::Kind::realigned) {
    const unwind::Cursor callee{{pc}, *machine.registers.get(dwarf::rsp), 0, *machine.registers.get(dwarf::rbp)};
    const auto caller = callee.step(rule, machine.memory);
    agrees = caller && caller->pc.bits == theirs->get(dwarf::rip) && caller->sp == theirs->get(dwarf::rsp) &&
             caller->fp(machine.memory) == theirs->get(dwarf::rbp);
    ++result.compact;
  }
  if (!agrees) return result.differences.push_back(describe(pc));
  ++result.agreed;
}

void check_library(const char* name, const char* symbol) {
  Unwinder unwinder;
  unwinder.code().libunwind.load();
  Machine machine;
  const os::CodeImage& image = unwinder.code().find(Library(name).address(symbol), false)->code;
  Comparison result;
  for (const os::CodeImage::IndexEntry entry : image.index) {
    const std::optional<unwind::Fde> fde = unwind::find_fde(image, image.index_base + entry.function);
    REQUIRE(fde);
    for (std::uintptr_t pc = fde->code.low; pc < fde->code.high;) {
      compare_at(pc, *fde, image, unwinder.code().libunwind, machine, result);
      const auto instruction =
          arch::decode_instruction({reinterpret_cast<const std::uint8_t*>(pc), fde->code.high - pc});
      pc += instruction ? instruction->size : 1;
    }
  }
  MESSAGE(std::string(name), ": ", image.index.size(), " functions, ", result.agreed, " instructions agree");
  INFO("first: ", result.differences.empty() ? std::string() : result.differences.front());
  CHECK(result.differences.size() == 0);
  CHECK(result.agreed > 100'000);
  CHECK(result.compact > result.agreed * 99 / 100);
}

TEST_CASE("our rules agree with libunwind throughout libc") { check_library("libc.so.6", "qsort"); }

TEST_CASE("our rules agree with libunwind throughout libstdc++") { check_library("libstdc++.so.6", "__cxa_throw"); }

}  // namespace
}  // namespace profrt::tests
