#include "runtime/sandbox/bpf.h"

#include <array>
#include <bit>
#include <optional>

namespace profrt::sandbox {
namespace {

using Word = std::uint32_t;

struct Machine {
  std::array<Word, sizeof(seccomp_data) / sizeof(Word)> call;
  std::array<Word, BPF_MEMWORDS> memory{};
  Word a = 0;
  Word x = 0;
};

std::optional<Word> load(const Machine& machine, sock_filter step) noexcept {
  switch (BPF_MODE(step.code)) {
    case BPF_IMM:
      return step.k;
    case BPF_LEN:
      return sizeof(seccomp_data);
    case BPF_ABS:
      if (step.k >= sizeof(seccomp_data)) return std::nullopt;
      return machine.call[step.k / sizeof(Word)];
    case BPF_MEM:
      if (step.k >= BPF_MEMWORDS) return std::nullopt;
      return machine.memory[step.k];
    default:
      return std::nullopt;
  }
}

std::optional<Word> calculate(unsigned operation, Word a, Word b) noexcept {
  switch (operation) {
    case BPF_ADD:
      return a + b;
    case BPF_SUB:
      return a - b;
    case BPF_MUL:
      return a * b;
    case BPF_DIV:
      return b != 0 ? std::optional(a / b) : std::nullopt;
    case BPF_AND:
      return a & b;
    case BPF_OR:
      return a | b;
    case BPF_XOR:
      return a ^ b;
    case BPF_LSH:
      return a << (b % 32);
    case BPF_RSH:
      return a >> (b % 32);
    case BPF_NEG:
      return -a;
    default:
      return std::nullopt;
  }
}

/// How many instructions a jump leaves out.
std::optional<Word> distance_of(sock_filter jump, Word a, Word b) noexcept {
  switch (BPF_OP(jump.code)) {
    case BPF_JA:
      return jump.k;
    case BPF_JEQ:
      return a == b ? jump.jt : jump.jf;
    case BPF_JGT:
      return a > b ? jump.jt : jump.jf;
    case BPF_JGE:
      return a >= b ? jump.jt : jump.jf;
    case BPF_JSET:
      return (a & b) != 0 ? jump.jt : jump.jf;
    default:
      return std::nullopt;
  }
}

bool assign(Word& target, std::optional<Word> value) noexcept {
  target = value.value_or(0);
  return value.has_value();
}

/// Any instruction but a return. False if it is invalid.
bool execute(Machine& machine, sock_filter step, Word& skipped) noexcept {
  const Word operand = BPF_SRC(step.code) == BPF_X ? machine.x : step.k;
  switch (BPF_CLASS(step.code)) {
    case BPF_LD:
      return assign(machine.a, load(machine, step));
    case BPF_LDX:
      return assign(machine.x, load(machine, step));
    case BPF_ST:
      return step.k < BPF_MEMWORDS && assign(machine.memory[step.k], machine.a);
    case BPF_STX:
      return step.k < BPF_MEMWORDS && assign(machine.memory[step.k], machine.x);
    case BPF_ALU:
      return assign(machine.a, calculate(BPF_OP(step.code), machine.a, operand));
    case BPF_JMP:
      return assign(skipped, distance_of(step, machine.a, operand));
    default:
      return BPF_MISCOP(step.code) == BPF_TAX ? assign(machine.x, machine.a) : assign(machine.a, machine.x);
  }
}

}  // namespace

std::uint32_t run_filter(Program program, const seccomp_data& call) noexcept {
  Machine machine{std::bit_cast<decltype(Machine::call)>(call)};
  for (std::uint64_t at = 0; at < program.size(); ++at) {
    const sock_filter step = program[at];
    if (BPF_CLASS(step.code) == BPF_RET) return BPF_RVAL(step.code) == BPF_A ? machine.a : step.k;
    Word skipped = 0;
    if (!execute(machine, step, skipped)) break;
    at += skipped;
  }
  return SECCOMP_RET_KILL;
}

}  // namespace profrt::sandbox
