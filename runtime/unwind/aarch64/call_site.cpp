#include "runtime/unwind/call_site.h"

#include <array>

#include "runtime/unwind/aarch64/code.h"

namespace profrt::unwind {
namespace {

using arch::Flow;
using arch::Instruction;
using arch::instruction_size;
namespace encoded = arch::encoded;

/// A stub computes an address in x16 and x17, which no caller expects to be kept, and jumps there. 0 if it is none.
std::uintptr_t target_of_stub(std::uintptr_t start, CheckedMemory& memory) noexcept {
  constexpr std::size_t longest_stub = 6;
  std::array<std::uintptr_t, 2> values{};
  const auto is_scratch = [](unsigned number) { return number == encoded::ip0 || number == encoded::ip1; };
  for (std::uintptr_t place = start; place < start + longest_stub * instruction_size; place += instruction_size) {
    const Instruction instruction = instruction_at(place, memory);
    if (instruction.is_hint()) continue;
    const std::uintptr_t base = is_scratch(instruction.base()) ? values[instruction.base() % 2] : 0;
    if (instruction.flow() == Flow::computed_jump) return arch::strip_return_address(base);
    if (!is_scratch(instruction.result())) break;
    std::uintptr_t& result = values[instruction.result() % 2];
    const std::optional<arch::Transfer> transfer = instruction.transfer();
    if (instruction.forms_address()) {
      result = instruction.formed_address(place);
    } else if (instruction.loads_literal()) {
      result = memory.word(place + std::int64_t{instruction.signed_field(5, 19)} * instruction_size).value_or(0);
    } else if (base != 0 && instruction.adds_constant()) {
      result = base + instruction.constant();
    } else if (base != 0 && transfer && transfer->is_load) {
      result = memory.word(base + transfer->offset).value_or(0);
    } else if (instruction.bits == 0x8b110210) {  // add x16, x16, x17
      result += values[1];
    } else {
      break;
    }
  }
  return 0;
}

}  // namespace

std::uintptr_t skip_stubs(std::uintptr_t target, CheckedMemory& memory) noexcept {
  for (int hops = 0; hops < 4; ++hops) {
    const std::uintptr_t next = target_of_stub(target, memory);
    if (next == 0) break;
    target = next;
  }
  return target;
}

bool follows_call(std::uintptr_t return_address, CheckedMemory& memory) noexcept {
  const Flow flow = instruction_at(return_address - instruction_size, memory).flow();
  return flow == Flow::call || flow == Flow::computed_call;
}

std::optional<CallSite> call_before(std::uintptr_t return_address, CheckedMemory& memory) noexcept {
  const std::uintptr_t place = return_address - instruction_size;
  const Instruction call = instruction_at(place, memory);
  if (call.flow() == Flow::call) return CallSite{skip_stubs(call.target(place), memory)};
  return call.flow() == Flow::computed_call ? std::optional(CallSite{}) : std::nullopt;
}

/// `mov x8, SYS_rt_sigreturn; svc 0`, at either instruction.
bool is_sigreturn(std::uintptr_t address, CheckedMemory& memory) noexcept {
  if (instruction_at(address, memory).bits == Instruction::system_call) address -= instruction_size;
  return instruction_at(address, memory).bits == 0xd2801168 &&
         instruction_at(address + instruction_size, memory).bits == Instruction::system_call;
}

}  // namespace profrt::unwind
