#include "runtime/unwind/inference.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <utility>

#include "runtime/arch/x86_64/instruction.h"
#include "runtime/unwind/x86_64/stack_effects.h"

namespace profrt::unwind {
namespace {

using arch::Instruction;
using cpu::FrameLayout;
namespace encoded = arch::encoded;

constexpr int instruction_budget = 4000;

/// The `cfa_offset` of an inferred rule of kind `general`: `base + offset`, or `*(base + offset) + addend`.
struct SavedCfa {
  int offset : 16;
  unsigned addend : 10;
  unsigned base : 4;
  unsigned is_loaded : 1;
  unsigned is_known : 1;
};

/// One way through the function.
struct Path : StackState {
  bool after_call = false;
  bool after_resolver_push = false;
  bool is_doubtful = false;  ///< It has passed a call or a computed jump.
  std::uintptr_t pc = 0;
};

/// Where the caller's rbp is, from the CFA. A function returns with the rbp it was given, so if the path does not load
/// it from the frame, it is taken to be unchanged: 0.
std::int16_t saved_fp_offset(Value fp, Value cfa) noexcept {
  if (fp.base != cfa.base || fp.loads != cfa.loads + 1) return 0;
  if (cfa.loads == 0 ? fp.addend != 0 : fp.offset != cfa.offset) return 0;
  const std::int64_t offset = cfa.loads == 0 ? std::int64_t{fp.offset} - cfa.offset : fp.addend - cfa.addend;
  return offset < 0 && std::in_range<std::int16_t>(offset) ? static_cast<std::int16_t>(offset) : std::int16_t{0};
}

/// The rule that makes `path`'s state the one at a return.
std::optional<Rule> rule_at_return(const Path& path) noexcept {
  const Value cfa = path.sp.plus(8);
  const std::int16_t fp_offset = saved_fp_offset(path.fp, cfa);
  if (cfa.is_in_frame()) {
    if (cfa.base == encoded::rbp) return Rule(Rule::Kind::from_fp, FrameLayout(cfa.offset, fp_offset));
    return cfa.offset >= 8 ? std::optional(Rule(Rule::Kind::from_sp, FrameLayout(cfa.offset, fp_offset)))
                           : std::nullopt;
  }
  const bool fits = cfa.is_known() && std::in_range<std::int16_t>(cfa.offset) && cfa.addend >= 0 && cfa.addend < 1024;
  if (!fits) return Rule(Rule::Kind::general);
  const SavedCfa saved{cfa.offset, static_cast<unsigned>(cfa.addend), static_cast<unsigned>(cfa.base), cfa.loads, 1};
  return Rule(Rule::Kind::general, FrameLayout(std::bit_cast<std::int32_t>(saved), fp_offset));
}

/// Tries the ways through a function, depth first.
class Search {
 public:
  Search(InferenceMode mode, CheckedMemory& memory) noexcept : mode_(mode), memory_(memory) {}

  Rule run(std::uintptr_t pc) noexcept {
    waiting_[0].pc = pc;
    constexpr std::uint8_t push_from_rip[] = {0xff, 0x35};
    waiting_[waiting_count_++].after_resolver_push = std::ranges::equal(memory_.bytes(pc - 6, 2), push_from_rip);
    // A call that never returns is followed by some other function, so a way with no call on it is worth more.
    std::optional<Rule> past_a_call;
    Rule failure(NoRuleReason::no_unwind_info);
    while (waiting_count_ > 0) {
      Path path = waiting_[--waiting_count_];
      const std::optional<Rule> rule = follow(path);
      if (rule == Rule(Rule::Kind::general)) {
        if (!path.is_doubtful) failure = *rule;
        continue;
      }
      if (rule && !path.is_doubtful) return *rule;
      if (rule && (!past_a_call || (past_a_call->cfa_offset() == 8 && rule->cfa_offset() != 8))) past_a_call = rule;
    }
    return past_a_call.value_or(failure);
  }

 private:
  /// Of a jump, which is at least two bytes long. May also say yes of one 16 KB away, which costs one way and no more.
  bool was_visited(std::uintptr_t pc) noexcept {
    std::uint64_t& word = visited_[pc / 128 % visited_.size()];
    const std::uint64_t bit = std::uint64_t{1} << pc / 2 % 64;
    return (std::exchange(word, word | bit) & bit) != 0;
  }

  /// False if the search has been here before.
  bool branch(Path& path, std::int64_t distance) noexcept {
    if (was_visited(path.pc)) return false;
    path.after_epilogue = false;
    // The way out of a long loop is likelier to be among its last branches than its first.
    if (waiting_count_ == waiting_.size()) {
      std::copy(waiting_.begin() + 5, waiting_.end(), waiting_.begin() + 4);
      --waiting_count_;
    }
    waiting_[waiting_count_] = path;
    waiting_[waiting_count_++].pc += distance;
    return true;
  }

  std::optional<Rule> follow(Path& path) noexcept {
    StackEffects effects(path);
    while (budget_-- > 0) {
      const auto instruction = arch::decode_instruction(memory_.bytes(path.pc, arch::longest_instruction));
      if (!instruction) break;
      path.pc += instruction->size;
      const std::uint8_t opcode = instruction->opcode;
      const bool after_call = std::exchange(path.after_call, false);
      const bool after_resolver_push = std::exchange(path.after_resolver_push, false);

      if (instruction->map == Instruction::Map::two_byte) {
        constexpr std::uint8_t ud2 = 0x0b, endbr = 0x1e;
        if (opcode == ud2 || (after_call && opcode == endbr)) break;
        if ((opcode & 0xf0) == 0x80 && !branch(path, instruction->immediate)) break;
      }
      if (instruction->map != Instruction::Map::one_byte) continue;

      const int operation = opcode == 0xff ? instruction->operation : encoded::none;
      if (opcode == 0xc3 || opcode == 0xc2) return rule_at_return(path);
      if (operation == 4 && instruction->base == encoded::rip) {
        // A tail call through the GOT. The PLT's first stub passes two words on the stack to the resolver.
        if (after_resolver_push) path.sp = path.sp.plus(16);
        return rule_at_return(path);
      }
      constexpr std::uint8_t int3 = 0xcc, hlt = 0xf4;
      if (opcode == int3 || opcode == hlt) break;

      if (operation == 4 || opcode == 0xe9 || opcode == 0xeb) {
        if (mode_ != InferenceMode::strict && path.after_epilogue &&
            (operation == 4 || mode_ == InferenceMode::tail_calls))
          return rule_at_return(path);
        if ((operation == 4 && mode_ != InferenceMode::switches) || was_visited(path.pc)) break;
        path.is_doubtful |= operation == 4;
        path.pc += instruction->immediate;
      } else if ((opcode & 0xf0) == 0x70 || (opcode & 0xfc) == 0xe0) {
        if (!branch(path, instruction->immediate)) break;
      } else if (opcode == 0xe8 || operation == 2) {
        path.after_call = path.is_doubtful = true;
        path.after_epilogue = false;
      } else {
        path.after_resolver_push = operation == 6 && instruction->base == encoded::rip;
        effects.apply(*instruction);
      }
    }
    return std::nullopt;
  }

  InferenceMode mode_;
  CheckedMemory& memory_;
  std::array<Path, 32> waiting_;
  std::size_t waiting_count_ = 0;
  std::array<std::uint64_t, 128> visited_{};
  int budget_ = instruction_budget;
};

}  // namespace

Rule infer_rule(std::uintptr_t pc, InferenceMode mode, CheckedMemory& memory) noexcept {
  return Search(mode, memory).run(pc);
}

std::optional<Cursor> step_by_saved_cfa(Cursor frame, Rule rule, const arch::Registers& registers,
                                        CheckedMemory& stack) noexcept {
  constexpr std::uint8_t dwarf_numbers[16] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
  const auto saved = std::bit_cast<SavedCfa>(rule.cfa_offset());
  const std::optional<std::uintptr_t> base = saved.base == encoded::rsp   ? frame.sp
                                             : saved.base == encoded::rbp ? frame.fp(stack)
                                                                          : registers.get(dwarf_numbers[saved.base]);
  if (saved.is_known == 0 || !base) return std::nullopt;
  const auto cfa = saved.is_loaded != 0 ? stack.word(*base + saved.offset) : *base + saved.offset;
  if (!cfa) return std::nullopt;
  frame.sp = *cfa + saved.addend - 8;
  return frame.step(Rule(Rule::Kind::from_sp, FrameLayout(8, static_cast<std::int16_t>(rule.fp_offset()))), stack);
}

Rule rule_by_prologue(std::uintptr_t pc, CheckedMemory& memory) noexcept {
  constexpr std::uintptr_t largest_function = 32 << 10;
  // Each starts with `push %rbp`.
  constexpr std::uint32_t subtract_byte = 0xec834855, subtract_word = 0xec814855;
  constexpr std::uint32_t set_fp = 0xe5894855, also_set_fp = 0xec8b4855;
  for (std::uintptr_t at = pc - 5; pc - at < largest_function; --at) {
    const std::optional<std::uintptr_t> code = memory.word(at);
    const auto start = static_cast<std::uint32_t>(code.value_or(0));
    if (!code || start == set_fp || start == also_set_fp) break;
    if (start != subtract_byte && start != subtract_word) continue;
    const auto size = static_cast<std::int32_t>(*code >> 32 & (start == subtract_byte ? 0x7f : 0xffff));
    return Rule(Rule::Kind::from_sp, FrameLayout(size + 16, -16));
  }
  return Rule(NoRuleReason::no_unwind_info);
}

}  // namespace profrt::unwind
