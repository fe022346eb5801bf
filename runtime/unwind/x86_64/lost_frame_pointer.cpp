#include "runtime/unwind/lost_frame_pointer.h"

#include "runtime/arch/x86_64/instruction.h"
#include "runtime/unwind/call_site.h"
#include "runtime/unwind/dwarf/eh_frame.h"
#include "runtime/unwind/rule_lookup.h"

namespace profrt::unwind {
namespace {

constexpr std::uintptr_t scan_limit_bytes = 1 << 20;
constexpr int longest_prologue = 64;

struct FrameSize {
  /// How far the function's prologue moves rsp below rbp. The frame is larger if it uses alloca or realigns the stack,
  /// but never smaller, so words within this distance are variables, whatever they look like.
  std::uintptr_t least = 0;
  /// The prologue goes on to move rsp by an amount that it computes, or starts a loop of probes that does.
  bool is_larger = false;
};

FrameSize read_frame_size(std::uintptr_t function, std::uintptr_t pc) noexcept {
  CheckedMemory code;
  FrameSize size;
  bool has_frame = false;
  bool has_variables = false;
  for (int count = 0; count < longest_prologue && function != pc; ++count) {
    const auto instruction = arch::decode_instruction(code.bytes(function, arch::longest_instruction));
    if (!instruction) break;
    function += instruction->size;
    if (instruction->map != arch::Instruction::Map::one_byte) continue;
    const std::uint8_t opcode = instruction->opcode;
    const bool is_arithmetic = (opcode == 0x81 || opcode == 0x83) && instruction->rm_register == arch::encoded::rsp;
    if (!has_frame) {
      has_frame =
          opcode == 0x89 && instruction->reg == arch::encoded::rsp && instruction->rm_register == arch::encoded::rbp;
    } else if ((opcode & 0xf8) == 0x50) {
      if (!has_variables) size.least += 8;
    } else if (is_arithmetic && instruction->operation != 4) {
      // `sub`, or `add` of a negative number; `and` realigns.
      if (!has_variables) size.least += static_cast<std::uintptr_t>(std::abs(instruction->immediate));
      has_variables = true;
    } else if ((opcode == 0x29 || opcode == 0x89 || opcode == 0x39) && instruction->rm_register == arch::encoded::rsp) {
      // `sub`, `mov` or `cmp` of a register and rsp.
      size.is_larger = true;
      break;
    } else if (opcode == 0xe8 || opcode == 0xff || opcode == 0xc3 || opcode == 0xe9 || (opcode & 0xf0) == 0x70) {
      break;
    }
  }
  return size;
}

/// Whether the function at `start` can go on in `code`, as by a tail call or to its own cold part.
bool jumps_into(const Environment& environment, std::uintptr_t start, os::AddressRange code) noexcept {
  const os::CodeImage* image = environment.find_code(start, true);
  const std::optional<Fde> function = image != nullptr ? find_fde(*image, start) : std::nullopt;
  CheckedMemory memory;
  for (std::uintptr_t pc = start; function && pc < function->code.high;) {
    const auto instruction = arch::decode_instruction(memory.bytes(pc, arch::longest_instruction));
    if (!instruction) break;
    pc += instruction->size;
    const std::uint8_t opcode = instruction->opcode;
    const bool jumps = instruction->map == arch::Instruction::Map::one_byte
                           ? opcode == 0xe9 || opcode == 0xeb || (opcode & 0xf0) == 0x70
                           : instruction->map == arch::Instruction::Map::two_byte && (opcode & 0xf0) == 0x80;
    if (jumps && code.contains(pc + instruction->immediate)) return true;
  }
  return false;
}

/// The stack is littered with the return addresses of calls that are over. Following one soon leads to junk, or to a
/// call of `function` from which it did not come.
bool is_live(const Environment& environment, Cursor frame, os::AddressRange function, CheckedMemory& stack) noexcept {
  CheckedMemory code;
  for (int steps = 0; steps < 16; ++steps) {
    const Rule rule = decode_rule(environment, frame.pc);
    if (rule.kind() > Rule::Kind::realigned) return !rule.is_bad_return_address();
    const std::optional<Cursor> caller = frame.step(rule, stack);
    if (!caller || caller->sp <= frame.sp) return false;
    const bool calls_function = call_before(caller->pc.bits, code).value_or(CallSite{}).target == function.low;
    if (calls_function && !function.contains(frame.pc.inside())) return false;
    frame = *caller;
  }
  return true;
}

}  // namespace

/// rbp points at the caller's rbp, with the return address above it. Where the prologue says that they are, any return
/// address will do. Further out it must be from a call of this very function or of one that jumps to it, or be a live
/// one from a call through a pointer.
std::optional<std::uintptr_t> find_lost_frame_pointer(const Environment& environment, const Cursor& frame,
                                                      CheckedMemory& stack) noexcept {
  const os::CodeImage* image = environment.find_code(frame.pc.inside(), true);
  const std::optional<Fde> function = image != nullptr ? find_fde(*image, frame.pc.inside()) : std::nullopt;
  if (!function) return std::nullopt;

  const FrameSize size = read_frame_size(function->code.low, frame.pc.address());
  const std::uintptr_t nearest = frame.sp + size.least;
  for (std::uintptr_t fp = nearest; fp < nearest + scan_limit_bytes; fp += 8) {
    const std::optional<std::uintptr_t> word = stack.word(fp + 8);
    if (!word) break;
    const os::CodeImage* caller =
        fp % 16 == 0 && *word >= os::page_size() ? environment.find_code(*word - 1, true) : nullptr;
    CheckedMemory code;
    const bool is_code = caller != nullptr && !caller->elf.segment_around(*word - 1, PF_X).empty();
    const std::optional<CallSite> call = is_code ? call_before(*word, code) : std::nullopt;
    if (!call) continue;
    if ((fp == nearest && !size.is_larger) || call->target == function->code.low) return fp;
    const Cursor candidate{CodeAddress::returning_to(*word), fp + 16, fp, 0};
    if (call->target ? jumps_into(environment, *call->target, function->code)
                     : !function->code.contains(*word - 1) && is_live(environment, candidate, function->code, stack)) {
      return fp;
    }
  }
  return std::nullopt;
}

}  // namespace profrt::unwind
