#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "symbolize/cpu/instruction_set.h"

namespace profrt::symbolize {

struct DecodedInstruction {
  std::uint64_t size = 0;
  std::string mnemonic;
  std::string operands = {};  ///< They end with the address itself, where the instruction has only its distance.
  std::optional<std::uint64_t> branch_target = {};
};

/// LLVM's disassembler for one CPU, with all of that CPU's extensions.
class Decoder {
 public:
  /// By an ELF header's `e_machine`. No value if LLVM was built without that CPU.
  [[nodiscard]] static std::optional<Decoder> of(std::uint16_t machine);

  /// The first instruction of `code`. Its size is never 0, whatever the bytes are.
  [[nodiscard]] DecodedInstruction decode(Code code) const;

 private:
  Decoder(void* context, std::uint16_t machine);

  std::unique_ptr<void, void (*)(void*)> context_;
  std::uint16_t machine_;
};

}  // namespace profrt::symbolize
