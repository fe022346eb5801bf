#include "symbolize/cpu/decoder.h"

#include <elf.h>
#include <fmt/format.h>
#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <llvm/Config/llvm-config.h>

#include <array>
#include <charconv>
#include <sstream>

#include "symbolize/cpu/aarch64_encoding.h"
#include "symbolize/elf/bytes.h"

namespace profrt::symbolize {
namespace {

void* create_context([[maybe_unused]] std::uint16_t machine) {
#ifdef PROFRT_LLVM_HAS_X86
  if (machine == EM_X86_64) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86Disassembler();
    return LLVMCreateDisasm("x86_64-unknown-linux-gnu", nullptr, 0, nullptr, nullptr);
  }
#endif
#ifdef PROFRT_LLVM_HAS_AArch64
  if (machine == EM_AARCH64) {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64Disassembler();
    const char* const features = LLVM_VERSION_MAJOR >= 15 ? "+all" : "+v9.3a,+sve2,+sme,+mte,+crypto,+fullfp16,+rand";
    return LLVMCreateDisasmCPUFeatures("aarch64-unknown-linux-gnu", "", features, nullptr, 0, nullptr, nullptr);
  }
#endif
  return nullptr;
}

void resolve_x86_64(DecodedInstruction& instruction, Code code) {
  if (!instruction.mnemonic.starts_with('j') && !instruction.mnemonic.starts_with("call")) return;
  std::string& operands = instruction.operands;
  std::int64_t distance = 0;
  const auto [end, error] = std::from_chars(operands.data(), operands.data() + operands.size(), distance);
  if (error != std::errc() || *end != '\0') return;
  const std::uint64_t target = code.address + instruction.size + distance;
  instruction.branch_target = target;
  operands = fmt::format("{:x}", target);
}

void resolve_aarch64(DecodedInstruction& instruction, Code code) {
  const aarch64::Word word{read_at<std::uint32_t>(code.bytes, 0).value_or(0), code.address};
  const auto target = word.target();
  if (!target) return;
  if (word.is_b() || word.is_bl() || word.is_conditional_branch()) instruction.branch_target = target;
  instruction.operands.resize(instruction.operands.rfind(' ') + 1);
  instruction.operands += fmt::format("{:x}", *target);
}

}  // namespace

Decoder::Decoder(void* context, std::uint16_t machine) : context_(context, LLVMDisasmDispose), machine_(machine) {}

std::optional<Decoder> Decoder::of(std::uint16_t machine) {
  void* const context = create_context(machine);
  return context == nullptr ? std::nullopt : std::optional(Decoder(context, machine));
}

DecodedInstruction Decoder::decode(Code code) const {
  std::string bytes(code.bytes.substr(0, 16));
  std::array<char, 256> text{};
  const std::size_t size = LLVMDisasmInstruction(context_.get(), reinterpret_cast<std::uint8_t*>(bytes.data()),
                                                 bytes.size(), code.address, text.data(), text.size());
  if (size == 0) return {machine_ == EM_AARCH64 ? aarch64::instruction_size : 1, "(not an instruction)"};

  DecodedInstruction instruction{size, {}};
  std::istringstream words(text.data());
  words >> instruction.mnemonic;
  for (std::string word; words >> word;) instruction.operands += (instruction.operands.empty() ? "" : " ") + word;
  // LLVM gives a branch's distance, which tells a reader nothing.
  (machine_ == EM_AARCH64 ? resolve_aarch64 : resolve_x86_64)(instruction, code);
  return instruction;
}

}  // namespace profrt::symbolize
