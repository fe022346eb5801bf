// Any bytes as machine code: the decoder, and the rules inferred from it.

#include <cstdlib>
#include <tuple>

#include "runtime/arch/x86_64/instruction.h"
#include "runtime/unwind/call_site.h"
#include "runtime/unwind/inference.h"
#include "tests/fuzz/fenced.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace profrt;
  using unwind::InferenceMode;
  using unwind::Rule;
  const auto instruction = arch::decode_instruction({data, size});
  if (instruction && (instruction->size == 0 || instruction->size > size)) std::abort();

  const os::AddressRange code = fuzz::fence_in(data, size);
  unwind::CheckedMemory memory;
  for (const Rule rule :
       {infer_rule(code.low, InferenceMode::strict, memory), infer_rule(code.low, InferenceMode::tail_calls, memory),
        infer_rule(code.low, InferenceMode::switches, memory), rule_by_prologue(code.high, memory)}) {
    // The fast path trusts that a step from rsp moves outwards, and that rbp is saved inside the frame.
    if ((rule.kind() == Rule::Kind::from_sp && rule.cfa_offset() < 8) || rule.fp_offset() > 0) std::abort();
  }
  std::ignore = follows_call(code.high, memory);
  return 0;
}
