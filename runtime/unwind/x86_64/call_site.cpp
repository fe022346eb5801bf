#include "runtime/unwind/call_site.h"

#include <algorithm>

#include "runtime/arch/x86_64/instruction.h"

namespace profrt::unwind {
namespace {

using arch::Instruction;

constexpr std::uint8_t direct_call = 0xe8;
constexpr std::uint8_t indirect = 0xff;
constexpr int indirect_call = 2;
constexpr int indirect_jump = 4;

std::optional<Instruction> call_ending_at(std::uintptr_t address, CheckedMemory& memory) noexcept {
  // Instructions cannot be decoded backwards, so try each length that a call can have, the likeliest first.
  for (const std::size_t size : {5, 6, 2, 3, 4, 7}) {
    const os::Bytes code = memory.bytes(address - size, size);
    if (code.empty() || (code[0] != direct_call && code[0] != indirect)) continue;
    const auto instruction = arch::decode_instruction(code);
    if (instruction && instruction->size == size &&
        (code[0] == direct_call || instruction->operation == indirect_call)) {
      return instruction;
    }
  }
  return std::nullopt;
}

/// Follows stubs of the form `[endbr64;] jmp *slot(%rip)`.
std::uintptr_t skip_stubs(std::uintptr_t target, CheckedMemory& memory) noexcept {
  constexpr std::uint32_t endbr64 = 0xfa1e0ff3;
  for (int hops = 0; hops < 4; ++hops) {
    const std::uintptr_t start =
        static_cast<std::uint32_t>(memory.word(target).value_or(0)) == endbr64 ? target + 4 : target;
    const auto jump = arch::decode_instruction(memory.bytes(start, arch::longest_instruction));
    if (!jump || jump->map != Instruction::Map::one_byte || jump->opcode != indirect ||
        jump->operation != indirect_jump || jump->base != arch::encoded::rip) {
      break;
    }
    target = memory.word(start + jump->size + jump->displacement).value_or(0);
  }
  return target;
}

}  // namespace

bool follows_call(std::uintptr_t return_address, CheckedMemory& memory) noexcept {
  return call_ending_at(return_address, memory).has_value();
}

std::optional<CallSite> call_before(std::uintptr_t return_address, CheckedMemory& memory) noexcept {
  const auto call = call_ending_at(return_address, memory);
  if (!call) return std::nullopt;
  if (call->opcode == direct_call) return CallSite{skip_stubs(return_address + call->immediate, memory)};
  if (call->base != arch::encoded::rip) return CallSite{};
  return CallSite{skip_stubs(memory.word(return_address + call->displacement).value_or(0), memory)};
}

/// `xor %ebp, %ebp; pop %rdi; call *%r9`, where a frame pointer of 0 is the ABI's mark of the outermost frame.
bool is_in_clone(std::uintptr_t return_address, CheckedMemory& memory) noexcept {
  constexpr std::uint8_t code[] = {0x31, 0xed, 0x5f, 0x41, 0xff, 0xd1};
  return std::ranges::equal(memory.bytes(return_address - sizeof code, sizeof code), code);
}

/// `mov %eax, %edi`, `mov %rax, %rdi` or `movslq %eax, %rdi`, and then a call.
bool passes_result_on(std::uintptr_t return_address, CheckedMemory& memory) noexcept {
  const auto code = static_cast<std::uint32_t>(memory.word(return_address).value_or(0));
  return (code & 0xffffff) == 0xe8c789 || code == 0xe8c78948 || code == 0xe8f86348;
}

/// `mov $SYS_rt_sigreturn, %rax; syscall`
bool is_sigreturn(std::uintptr_t address, CheckedMemory& memory) noexcept {
  constexpr std::uint8_t code[] = {0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};
  return std::ranges::equal(memory.bytes(address, sizeof code), code);
}

}  // namespace profrt::unwind
