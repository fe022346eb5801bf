#include "runtime/unwind/inference.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "runtime/arch/instruction.h"

namespace profrt::unwind {
namespace {

using arch::Instruction;
namespace encoded = arch::encoded;

constexpr int instruction_budget = 4000;

/// A value in terms of rsp and rbp as they are at the starting instruction.
struct Value {
  enum class Base : std::uint8_t { unknown, sp, fp };
  Base base = Base::unknown;
  bool loaded = false;  ///< The word at `base + offset`, rather than that address.
  std::int32_t offset = 0;

  [[nodiscard]] bool is_address() const noexcept { return base != Base::unknown && !loaded; }
  [[nodiscard]] Value plus(std::int64_t more) const noexcept {
    if (!is_address() || !std::in_range<std::int32_t>(offset + more)) return {};
    return {base, false, static_cast<std::int32_t>(offset + more)};
  }
  friend bool operator==(const Value&, const Value&) = default;
};

constexpr Value initial_fp{Value::Base::fp};

/// One way through the function.
struct Path {
  std::uintptr_t pc = 0;
  Value sp{Value::Base::sp};
  Value fp = initial_fp;
  /// The first store of rbp on this path. The real stack does not hold it yet.
  Value stored_at;
  Value stored;
  bool after_call = false;
  bool after_resolver_push = false;
  bool after_epilogue = false;  ///< The last change to rsp gave up part of a frame, and no branch has come since.
  bool is_doubtful = false;     ///< It has passed a call or a computed jump.

  [[nodiscard]] Value address_in(const Instruction& instruction) const noexcept {
    const Value base = instruction.base == encoded::rsp ? sp : instruction.base == encoded::rbp ? fp : Value{};
    return base.plus(instruction.displacement);
  }

  [[nodiscard]] Value load(Value address) const noexcept {
    if (!address.is_address()) return {};
    return address == stored_at ? stored : Value{address.base, true, address.offset};
  }

  void store_fp(Value address) noexcept {
    if (stored_at.is_address()) return;
    stored_at = address;
    stored = fp;
  }

  [[nodiscard]] Value get(int reg) const noexcept {
    return reg == encoded::rsp ? sp : reg == encoded::rbp ? fp : Value{};
  }

  void set(int reg, Value value) noexcept {
    if (reg == encoded::rsp) {
      after_epilogue = value.is_address() && value.base == sp.base && value.offset > sp.offset;
      sp = value;
    }
    if (reg == encoded::rbp) fp = value;
  }

  void pop(int reg) noexcept {
    const Value value = load(sp);
    sp = sp.plus(8);
    set(reg, value);
    after_epilogue = reg == encoded::rbx || reg == encoded::rbp || reg >= encoded::r12;
  }
};

/// The rule that makes `path`'s state the one at a return.
std::optional<Rule> rule_at_return(const Path& path) noexcept {
  const Value cfa = path.sp.plus(8);
  if (!cfa.is_address() || (cfa.base == Value::Base::sp && cfa.offset < 8)) return std::nullopt;
  const Rule::Kind kind = cfa.base == Value::Base::sp ? Rule::Kind::from_sp : Rule::Kind::from_fp;
  const std::int64_t fp_offset = std::int64_t{path.fp.offset} - cfa.offset;
  if (path.fp.loaded && path.fp.base == cfa.base && fp_offset < 0 && std::in_range<std::int16_t>(fp_offset)) {
    return Rule(kind, cfa.offset, static_cast<std::int16_t>(fp_offset));
  }
  // A function returns with the rbp it was given, whatever this path seemed to do to it.
  return Rule(kind, cfa.offset);
}

/// Applies an instruction that does not change the flow of control.
void follow_data(const Instruction& instruction, Path& path) noexcept {
  const std::uint8_t opcode = instruction.opcode;
  const bool pushes = (opcode & 0xf8) == 0x50 || opcode == 0x68 || opcode == 0x6a || opcode == 0x9c ||
                      (opcode == 0xff && instruction.operation == 6);
  if (pushes) {
    path.set(encoded::rsp, path.sp.plus(-8));
    if ((opcode & 0xf8) == 0x50 && instruction.opcode_register == encoded::rbp) path.store_fp(path.sp);
    return;
  }
  if ((opcode & 0xf8) == 0x58) return path.pop(instruction.opcode_register);

  switch (opcode) {
    case 0x8f:  // pop to memory
    case 0x9d:  // popf
      return path.pop(instruction.rm_register);
    case 0xc9:  // leave
      path.sp = path.fp;
      return path.pop(encoded::rbp);
    case 0x8d:  // lea
      return path.set(instruction.reg, path.address_in(instruction));
    case 0x8b:  // mov to the register
      return path.set(instruction.reg, instruction.rm_register != encoded::none
                                           ? path.get(instruction.rm_register)
                                           : path.load(path.address_in(instruction)));
    case 0x89:  // mov from the register
      if (instruction.reg == encoded::rbp && instruction.wide && path.fp == initial_fp) {
        path.store_fp(path.address_in(instruction));
      }
      return path.set(instruction.rm_register, path.get(instruction.reg));
    case 0x81:  // arithmetic with a constant
    case 0x83: {
      constexpr int add = 0, subtract = 5, compare = 7;
      const Value before = path.get(instruction.rm_register);
      if (instruction.operation == compare) return;
      return path.set(instruction.rm_register, instruction.operation == add        ? before.plus(instruction.immediate)
                                               : instruction.operation == subtract ? before.plus(-instruction.immediate)
                                                                                   : Value{});
    }
    case 0x87:  // xchg
      path.set(instruction.reg, {});
      return path.set(instruction.rm_register, {});
    default:
      // Arithmetic between registers, up to but not including `cmp`.
      if (opcode < 0x38 && (opcode & 7) == 1) path.set(instruction.rm_register, {});
      if (opcode < 0x38 && (opcode & 7) == 3) path.set(instruction.reg, {});
  }
}

/// Tries the ways through a function, depth first.
class Search {
 public:
  Search(Reading reading, CheckedMemory& memory) noexcept : reading_(reading), memory_(memory) {}

  Rule run(std::uintptr_t pc) noexcept {
    waiting_[0].pc = pc;
    constexpr std::uint8_t push_from_rip[] = {0xff, 0x35};
    waiting_[waiting_count_++].after_resolver_push = std::ranges::equal(memory_.bytes(pc - 6, 2), push_from_rip);
    // A call that never returns is followed by some other function, so a way with no call on it is worth more.
    std::optional<Rule> past_a_call;
    while (waiting_count_ > 0) {
      Path path = waiting_[--waiting_count_];
      const std::optional<Rule> rule = follow(path);
      if (rule && !path.is_doubtful) return *rule;
      if (rule && (!past_a_call || (past_a_call->cfa_offset() == 8 && rule->cfa_offset() != 8))) past_a_call = rule;
    }
    return past_a_call.value_or(Rule(Rule::Lack::no_unwind_info));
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
        if (reading_ != Reading::strict && path.after_epilogue && (operation == 4 || reading_ == Reading::tail_calls))
          return rule_at_return(path);
        if ((operation == 4 && reading_ != Reading::switches) || was_visited(path.pc)) break;
        path.is_doubtful |= operation == 4;
        path.pc += instruction->immediate;
      } else if ((opcode & 0xf0) == 0x70 || (opcode & 0xfc) == 0xe0) {
        if (!branch(path, instruction->immediate)) break;
      } else if (opcode == 0xe8 || operation == 2) {
        path.after_call = path.is_doubtful = true;
        path.after_epilogue = false;
      } else {
        path.after_resolver_push = operation == 6 && instruction->base == encoded::rip;
        follow_data(*instruction, path);
      }
    }
    return std::nullopt;
  }

  Reading reading_;
  CheckedMemory& memory_;
  std::array<Path, 32> waiting_;
  std::size_t waiting_count_ = 0;
  std::array<std::uint64_t, 128> visited_{};
  int budget_ = instruction_budget;
};

}  // namespace

Rule infer_rule(std::uintptr_t pc, Reading reading, CheckedMemory& memory) noexcept {
  return Search(reading, memory).run(pc);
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
    return Rule(Rule::Kind::from_sp, size + 16, -16);
  }
  return Rule(Rule::Lack::no_unwind_info);
}

}  // namespace profrt::unwind
