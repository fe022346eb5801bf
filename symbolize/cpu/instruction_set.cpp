#include "symbolize/cpu/instruction_set.h"

#include <elf.h>

namespace profrt::symbolize {

const InstructionSet* instruction_set_of(std::uint16_t machine) {
  if (machine == EM_X86_64) return &x86_64_instructions;
  return machine == EM_AARCH64 ? &aarch64_instructions : nullptr;
}

}  // namespace profrt::symbolize
