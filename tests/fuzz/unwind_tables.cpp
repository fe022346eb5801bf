// Any bytes as an .eh_frame section.

#include <cstdlib>
#include <tuple>

#include "runtime/unwind/rule_lookup.h"
#include "tests/fuzz/fenced.h"

namespace profrt::fuzz {
namespace {

void follow(const unwind::Fde& fde, std::uintptr_t pc, os::AddressRange stack) {
  using unwind::Rule;
  const std::optional<unwind::Row> row = row_at(fde, pc);
  if (!row) return;
  const Rule rule = compact_rule(*row, fde.is_signal_frame);
  // The fast path trusts that a step moves outwards, and that the frame pointer is saved inside the frame.
  if ((rule.kind() <= Rule::Kind::from_fp && rule.cfa_offset() < 8) || rule.fp_offset() > 0) std::abort();

  arch::Registers registers;
  for (unsigned number = 0; number < arch::dwarf::count; ++number) registers.set(number, stack.low);
  // An address from the input could be anywhere, even in the sanitizer's own memory, so the kernel does the reading.
  unwind::CheckedMemory memory(stack, true);
  std::ignore = apply_row(*row, registers, memory);
}

}  // namespace
}  // namespace profrt::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace profrt;
  const os::AddressRange section = fuzz::fence_in(data, size);
  for (std::uintptr_t address = section.low; address <= section.high; address += 4) {
    const std::optional<unwind::Fde> fde = unwind::parse_fde(section, address);
    if (!fde) continue;
    for (const std::uintptr_t pc : {fde->code.low, fde->code.low + 11, fde->code.high - 1})
      fuzz::follow(*fde, pc, section);
  }
  return 0;
}
