#include "runtime/unwind/dwarf/expression.h"

#include <algorithm>
#include <array>

namespace profrt::unwind {
namespace {

using Word = std::uintptr_t;
using Signed = std::intptr_t;

/// An expression can loop for ever.
constexpr int most_operations = 10'000;

std::optional<Word> combine(std::uint8_t operation, Word left, Word right) noexcept {
  const auto signed_left = static_cast<Signed>(left);
  const auto signed_right = static_cast<Signed>(right);
  switch (operation) {
    case op::bit_and:
      return left & right;
    case op::bit_or:
      return left | right;
    case op::bit_xor:
      return left ^ right;
    case op::plus:
      return left + right;
    case op::minus:
      return left - right;
    case op::mul:
      return left * right;
    case op::div:
      if (right == 0) return std::nullopt;
      // Dividing the lowest number by -1 traps.
      return signed_right == -1 ? -left : static_cast<Word>(signed_left / signed_right);
    case op::mod:
      return right != 0 ? std::optional(left % right) : std::nullopt;
    case op::shl:
      return right < 64 ? left << right : 0;
    case op::shr:
      return right < 64 ? left >> right : 0;
    case op::shra:
      return signed_left >> std::min<Word>(right, 63);
    case op::eq:
      return left == right;
    case op::ne:
      return left != right;
    case op::ge:
      return signed_left >= signed_right;
    case op::gt:
      return signed_left > signed_right;
    case op::le:
      return signed_left <= signed_right;
    case op::lt:
      return signed_left < signed_right;
    default:
      return std::nullopt;
  }
}

/// Any fault makes `code_` fail, which ends the run.
class StackMachine {
 public:
  StackMachine(ByteReader expression, const arch::Registers& registers, CheckedMemory& memory) noexcept
      : start_(expression), code_(expression), registers_(registers), memory_(memory) {}

  std::optional<Word> run(std::optional<Word> initial) noexcept {
    if (initial) push(initial);
    for (int count = 0; !code_.at_end(); ++count) {
      if (count == most_operations) return std::nullopt;
      execute(code_.byte());
    }
    const Word result = pop();
    return code_.failed() ? std::nullopt : std::optional(result);
  }

 private:
  [[gnu::noinline]] void push(std::optional<Word> value) noexcept {
    if (!value || size_ == stack_.size()) return code_.fail();
    stack_[size_++] = *value;
  }

  Word pop() noexcept {
    if (size_ != 0) return stack_[--size_];
    code_.fail();
    return 0;
  }

  void pick(std::size_t depth) noexcept {
    if (depth >= size_) return code_.fail();
    push(stack_[size_ - 1 - depth]);
  }

  /// Moves the top entry below the next `depth`.
  void sink(std::size_t depth) noexcept {
    if (depth >= size_) return code_.fail();
    for (std::size_t i = 1; i <= depth; ++i) std::swap(stack_[size_ - i], stack_[size_ - i - 1]);
  }

  void push_register(std::uint64_t number, bool has_offset) noexcept {
    const std::optional<Word> value = registers_.get(std::min<std::uint64_t>(number, INT8_MAX));
    if (!value) return code_.fail();
    push(*value + (has_offset ? code_.sleb() : 0));
  }

  void load(std::size_t size) noexcept {
    const Word address = pop();
    Word value = 0;
    if (code_.failed() || size == 0 || size > sizeof value || !memory_.copy(&value, address, size)) return code_.fail();
    push(value);
  }

  void jump(bool is_taken) noexcept {
    const auto distance = code_.fixed<std::int16_t>();
    if (!is_taken || code_.failed()) return;
    const Word target = code_.position() + distance;
    code_ = start_;
    code_.take(target - start_.position());
  }

  void execute(std::uint8_t operation) noexcept {
    if (operation >= op::lit0 && operation < op::reg0) return push(operation - op::lit0);
    if (operation >= op::reg0 && operation < op::breg0) return push_register(operation - op::reg0, false);
    if (operation >= op::breg0 && operation < op::regx) return push_register(operation - op::breg0, true);
    switch (operation) {
      case op::const1u:
        return push(code_.byte());
      case op::const1s:
        return push(code_.fixed<std::int8_t>());
      case op::const2u:
        return push(code_.fixed<std::uint16_t>());
      case op::const2s:
        return push(code_.fixed<std::int16_t>());
      case op::const4u:
        return push(code_.fixed<std::uint32_t>());
      case op::const4s:
        return push(code_.fixed<std::int32_t>());
      case op::addr:
      case op::const8u:
      case op::const8s:
        return push(code_.fixed<std::uint64_t>());
      case op::constu:
        return push(code_.uleb());
      case op::consts:
        return push(code_.sleb());
      case op::gnu_encoded_addr:
        return push(code_.pointer(code_.byte()));
      case op::regx:
      case op::bregx:
        return push_register(code_.uleb(), operation == op::bregx);
      case op::deref:
        return load(sizeof(Word));
      case op::deref_size:
        return load(code_.byte());
      case op::dup:
        return pick(0);
      case op::over:
        return pick(1);
      case op::pick:
        return pick(code_.byte());
      case op::drop:
        pop();
        return;
      case op::swap:
        return sink(1);
      case op::rot:
        return sink(2);
      case op::abs: {
        const Word value = pop();
        return push(static_cast<Signed>(value) < 0 ? -value : value);
      }
      case op::neg:
        return push(-pop());
      case op::bit_not:
        return push(~pop());
      case op::plus_uconst:
        return push(pop() + code_.uleb());
      case op::skip:
        return jump(true);
      case op::bra:
        return jump(pop() != 0);
      case op::nop:
        return;
      default: {
        const Word right = pop();
        return push(combine(operation, pop(), right));
      }
    }
  }

  ByteReader start_;
  ByteReader code_;
  const arch::Registers& registers_;
  CheckedMemory& memory_;
  std::size_t size_ = 0;
  std::array<Word, 64> stack_;  ///< As deep as libgcc's, which every table must suit.
};

}  // namespace

std::optional<std::uintptr_t> evaluate(ByteReader expression, std::optional<std::uintptr_t> initial,
                                       const arch::Registers& registers, CheckedMemory& memory) noexcept {
  return StackMachine(expression, registers, memory).run(initial);
}

}  // namespace profrt::unwind
