#include "runtime/unwind/inference.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/unwind/aarch64/code.h"
#include "runtime/unwind/aarch64/stack_effects.h"
#include "runtime/unwind/rule_lookup.h"

namespace profrt::unwind {
namespace {

using arch::Flow;
using arch::Instruction;
using arch::instruction_size;
namespace encoded = arch::encoded;

constexpr Rule no_rule(NoRuleReason::no_unwind_info);

bool lowers_sp(Instruction instruction) noexcept {
  if (const auto moved = instruction.transfer()) return instruction.base() == encoded::sp && moved->added_to_base < 0;
  return instruction.writes(encoded::sp) && instruction.base() == encoded::sp && instruction.field(30, 1) != 0;
}

bool raises_sp(Instruction instruction) noexcept {
  return instruction.writes(encoded::sp) && instruction.base() == encoded::sp && !lowers_sp(instruction);
}

/// Whether the instructions just before a jump end an epilogue, which makes it a tail call.
bool follows_epilogue(std::uintptr_t jump, CheckedMemory& memory) noexcept {
  for (std::uintptr_t place = jump - instruction_size; jump - place <= 8 * instruction_size;
       place -= instruction_size) {
    const Instruction instruction = instruction_at(place, memory);
    if (instruction.flow() != Flow::goes_on) break;
    if (instruction.writes(encoded::sp)) return raises_sp(instruction);
  }
  return false;
}

/// How many bytes a linker's stub has pushed when it jumps at `jump`; nothing if that is no stub's jump. The first stub
/// of a PLT passes two words to the resolver.
std::optional<std::int32_t> pushed_by_stub(std::uintptr_t jump, CheckedMemory& memory) noexcept {
  constexpr std::uint32_t push_for_resolver = 0xa9bf7bf0;  // stp x16, x30, [sp, -16]!
  for (std::uintptr_t start = jump - instruction_size; jump - start <= 4 * instruction_size;
       start -= instruction_size) {
    if (skip_stubs(start, memory) == start) continue;
    return instruction_at(start - instruction_size, memory).bits == push_for_resolver ? 16 : 0;
  }
  return std::nullopt;
}

/// One way through the function.
struct Path {
  StackEffects effects;
  bool is_doubtful = false;  ///< It has passed a call or a computed jump.
  std::uintptr_t pc = 0;
};

struct Limits {
  InferenceMode mode;
  int instructions;
  /// If the function's bounds are known, a jump out of it may be a tail call, and no way goes past a call.
  os::AddressRange function;
};

/// Tries the ways through a function, depth first.
class Search {
 public:
  Search(Limits limits, CheckedMemory& memory) noexcept : limits_(limits), memory_(memory) {}

  std::optional<Rule> run(std::uintptr_t pc) noexcept {
    waiting_[waiting_count_++].pc = pc;
    // A call that never returns is followed by some other function, so a way with no call on it is worth more.
    std::optional<Rule> past_a_call;
    while (waiting_count_ > 0) {
      Path path = waiting_[--waiting_count_];
      const std::optional<Rule> rule = follow(path);
      if (rule && !path.is_doubtful) return rule;
      if (rule && (!past_a_call || (past_a_call->uses_link_register() && !rule->uses_link_register())))
        past_a_call = rule;
    }
    return past_a_call;
  }

 private:
  /// May also say yes of an instruction 32 KB away, which costs one way and no more.
  bool was_visited(std::uintptr_t pc) noexcept {
    std::uint64_t& word = visited_[pc / instruction_size / 64 % visited_.size()];
    const std::uint64_t bit = std::uint64_t{1} << pc / instruction_size % 64;
    return (std::exchange(word, word | bit) & bit) != 0;
  }

  void wait(const Path& path, std::uintptr_t pc) noexcept {
    // The way out of a long loop is likelier to be among its last branches than its first.
    if (waiting_count_ == waiting_.size()) {
      std::copy(waiting_.begin() + 5, waiting_.end(), waiting_.begin() + 4);
      --waiting_count_;
    }
    waiting_[waiting_count_] = path;
    waiting_[waiting_count_++].pc = pc;
  }

  [[nodiscard]] bool is_tail_call(Instruction jump, std::uintptr_t place) noexcept {
    const bool is_computed = jump.flow() == Flow::computed_jump;
    // Where nothing says that the function ends, the code that a jump leads to returns in its place.
    const bool may_be = limits_.function.empty() ? is_computed || limits_.mode == InferenceMode::tail_calls
                                                 : is_computed || !limits_.function.contains(jump.target(place) - 1);
    return may_be && follows_epilogue(place, memory_);
  }

  std::optional<Rule> follow(Path& path) noexcept {
    const bool has_bounds = !limits_.function.empty();
    for (bool is_after_call = false; limits_.instructions-- > 0;) {
      const std::uintptr_t place = std::exchange(path.pc, path.pc + instruction_size);
      const Instruction instruction = instruction_at(place, memory_);
      const bool begins_function = instruction.signs_return_address() || instruction.is_landing_pad() ||
                                   (lowers_sp(instruction) && instruction.transfer());
      if ((std::exchange(is_after_call, false) && begins_function) || (has_bounds && !limits_.function.contains(place)))
        break;
      switch (const Flow flow = instruction.flow()) {
        case Flow::goes_on:
          path.effects.apply(instruction);
          break;
        case Flow::returns:
          return path.effects.rule_at_start(instruction.target_register());
        case Flow::traps:
          return std::nullopt;
        case Flow::call:
        case Flow::computed_call:
          if (has_bounds) return std::nullopt;
          path.effects.call();
          is_after_call = path.is_doubtful = true;
          break;
        case Flow::branch:
          if (was_visited(place)) return std::nullopt;
          wait(path, instruction.target(place));
          break;
        case Flow::jump:
        case Flow::computed_jump:
          if (const auto pushed = flow == Flow::jump || has_bounds ? std::nullopt : pushed_by_stub(place, memory_)) {
            path.effects.pop(*pushed);
            return path.effects.rule_at_start(encoded::lr);
          }
          if (is_tail_call(instruction, place)) return path.effects.rule_at_start(encoded::lr);
          if ((flow != Flow::jump && limits_.mode != InferenceMode::switches) || was_visited(place))
            return std::nullopt;
          path.is_doubtful |= flow != Flow::jump;
          if (flow == Flow::jump) path.pc = instruction.target(place);
      }
    }
    return std::nullopt;
  }

  Limits limits_;
  CheckedMemory& memory_;
  std::array<Path, 32> waiting_;
  std::size_t waiting_count_ = 0;
  std::array<std::uint64_t, 128> visited_{};
};

/// The rule at `end`, or at the first instruction before it that changes the flow of control, given a frame that begins
/// at `start`.
std::optional<Rule> rule_after(std::uintptr_t start, std::uintptr_t end, CheckedMemory& memory) noexcept {
  StackEffects effects;
  for (std::uintptr_t place = start; place < end; place += instruction_size) {
    const Instruction instruction = instruction_at(place, memory);
    if (instruction.flow() != Flow::goes_on) break;
    effects.apply(instruction);
  }
  return effects.rule_at_end();
}

/// The first instruction that lowers sp in the straight run of code that leads to `end`, or `end` if there is none.
std::uintptr_t start_of_prologue(std::uintptr_t lowest, std::uintptr_t end, CheckedMemory& memory) noexcept {
  constexpr std::uintptr_t longest_prologue = 32 * instruction_size;
  std::uintptr_t start = end;
  for (std::uintptr_t place = end - instruction_size; place >= lowest && end - place <= longest_prologue;
       place -= instruction_size) {
    const Instruction instruction = instruction_at(place, memory);
    if (instruction.flow() != Flow::goes_on || raises_sp(instruction)) break;
    // Or one that gives a register the size of a large frame.
    if (lowers_sp(instruction) ||
        (start == place + instruction_size && start != end && instruction.matches(0x5f800000, 0x52800000)))
      start = place;
  }
  return start;
}

}  // namespace

Rule infer_rule(std::uintptr_t pc, InferenceMode mode, CheckedMemory& memory) noexcept {
  if (const std::optional<Rule> rule = Search({mode, 4000, {}}, memory).run(pc)) return *rule;
  // The frame pointer does not say where a frame ends, so a function that never returns has nothing else to go by.
  return mode == InferenceMode::switches ? rule_by_prologue(pc, memory) : no_rule;
}

/// No inferred rule is of that kind.
std::optional<Cursor> step_by_saved_cfa(Cursor, Rule, const arch::Registers&, CheckedMemory&) noexcept {
  return std::nullopt;
}

Rule rule_by_prologue(std::uintptr_t pc, CheckedMemory& memory) noexcept {
  constexpr std::uintptr_t largest_function = 32 << 10;
  for (std::uintptr_t place = pc - instruction_size; pc - place < largest_function; place -= instruction_size) {
    const Instruction instruction = instruction_at(place, memory);
    if (instruction.bits == 0) break;
    const std::optional<arch::Transfer> moved = instruction.transfer();
    if (!moved || moved->is_load || instruction.base() != encoded::sp) continue;
    if (moved->first != encoded::lr && moved->second != encoded::lr) continue;
    return rule_after(start_of_prologue(0, place + instruction_size, memory), pc, memory).value_or(no_rule);
  }
  return no_rule;
}

/// Before version 15, LLVM described a prologue only at its end, and an epilogue not at all.
Rule correct_interrupted_rule(Rule described, const Fde& function, std::uintptr_t pc, CheckedMemory& memory) noexcept {
  if (described.kind() != Rule::Kind::from_sp && described.kind() != Rule::Kind::from_fp) return described;
  if (const std::optional<Rule> rule = Search({InferenceMode::strict, 64, function.code}, memory).run(pc)) return *rule;
  if (described != Rule(Rule::Kind::from_sp, cpu::frameless_leaf)) return described;
  // A landing pad changes nothing, but glibc's resolver says only after its own what is on the stack already.
  const bool is_at_pad = pc == function.code.low && instruction_at(pc, memory).is_hint();
  if (const std::optional<Row> next = is_at_pad ? row_at(function, pc + instruction_size) : std::nullopt)
    return compact_rule(*next, function.is_signal_frame);
  return rule_after(start_of_prologue(function.code.low, pc, memory), pc, memory).value_or(described);
}

}  // namespace profrt::unwind
