#include "jit.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <initializer_list>

namespace tiny {
namespace {

using Kind = Expression::Kind;

bool only_computes(const Expression& expression) {
  const Kind kind = expression.kind;
  return kind != Kind::call && kind != Kind::spawn && kind != Kind::yield && kind != Kind::print &&
         std::ranges::all_of(expression.parts, only_computes);
}

/// Each expression leaves its value in rax. rdi points to the slots.
class Assembler {
 public:
  /// The code has no unwind tables, so it keeps a frame pointer, by which profrt finds its caller.
  std::vector<std::uint8_t> function(const Expression& body) {
    put({0x55, 0x48, 0x89, 0xe5});  // push rbp; mov rbp, rsp
    emit(body);
    put({0x5d, 0xc3});  // pop rbp; ret
    return code_;
  }

 private:
  void put(std::initializer_list<std::uint8_t> bytes) {
    for (const std::uint8_t byte : bytes) code_.push_back(byte);
  }

  void put(std::initializer_list<std::uint8_t> opcode, Value operand, int size) {
    put(opcode);
    for (; size > 0; --size, operand >>= 8) code_.push_back(operand & 0xff);
  }

  /// A jump is known by where it ends.
  std::size_t jump() {
    put({0xe9}, 0, 4);
    return code_.size();
  }

  std::size_t jump_unless(const Expression& condition) {
    emit(condition);
    put({0x48, 0x85, 0xc0, 0x0f, 0x84}, 0, 4);  // test rax, rax; jz
    return code_.size();
  }

  void aim(std::size_t from, std::size_t target) {
    const auto distance = static_cast<std::int32_t>(target - from);
    std::memcpy(&code_[from - sizeof distance], &distance, sizeof distance);
  }

  void emit_binary(const Expression& expression) {
    emit(expression.parts[0]);
    put({0x50});  // push rax
    emit(expression.parts[1]);
    put({0x48, 0x89, 0xc1, 0x58});  // mov rcx, rax; pop rax
    switch (expression.value) {
      case '+':
        return put({0x48, 0x01, 0xc8});  // add rax, rcx
      case '-':
        return put({0x48, 0x29, 0xc8});  // sub rax, rcx
      case '*':
        return put({0x48, 0x0f, 0xaf, 0xc1});  // imul rax, rcx
      case '<':
        return put({0x48, 0x39, 0xc8, 0x19, 0xc0, 0x83, 0xe0, 0x01});  // cmp rax, rcx; sbb eax, eax; and eax, 1
      default:
        put({0x31, 0xd2, 0x48, 0x85, 0xc9, 0x48, 0x0f, 0x44, 0xc2});  // xor edx, edx; test rcx, rcx; cmovz rax, rdx
        put({0x74, 0x03, 0x48, 0xf7, 0xf1});                          // jz over; div rcx
        if (expression.value == '%') put({0x48, 0x89, 0xd0});         // mov rax, rdx
    }
  }

  void emit_choice(const Expression& expression) {
    const std::size_t to_else = jump_unless(expression.parts[0]);
    emit(expression.parts[1]);
    const std::size_t to_end = jump();
    aim(to_else, code_.size());
    emit(expression.parts[2]);
    aim(to_end, code_.size());
  }

  void emit_loop(const Expression& expression) {
    const std::size_t top = code_.size();
    const std::size_t to_end = jump_unless(expression.parts[0]);
    emit(expression.parts[1]);
    aim(jump(), top);
    aim(to_end, code_.size());
  }

  void emit(const Expression& expression) {
    switch (expression.kind) {
      case Kind::number:
        return put({0x48, 0xb8}, expression.value, 8);  // mov rax, NUMBER
      case Kind::variable:
        return put({0x48, 0x8b, 0x87}, expression.value * sizeof(Value), 4);  // mov rax, [rdi + OFFSET]
      case Kind::assignment:
        emit(expression.parts[0]);
        return put({0x48, 0x89, 0x87}, expression.value * sizeof(Value), 4);  // mov [rdi + OFFSET], rax
      case Kind::binary:
        return emit_binary(expression);
      case Kind::choice:
        return emit_choice(expression);
      case Kind::loop:
        return emit_loop(expression);
      default:
        put({0x31, 0xc0});  // xor eax, eax
        for (const Expression& part : expression.parts) emit(part);
    }
  }

  std::vector<std::uint8_t> code_;
};

}  // namespace

void compile(Function& function) {
  if (!only_computes(function.body)) return;
  const std::vector<std::uint8_t> code = Assembler().function(function.body);
  void* const pages = mmap(nullptr, code.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return;
  std::memcpy(pages, code.data(), code.size());
  if (mprotect(pages, code.size(), PROT_READ | PROT_EXEC) != 0) return;

  profrt_name_code(pages, code.size(), (std::string(function.description.name) + " [jit]").c_str());
  function.machine_code = reinterpret_cast<Value (*)(Value*)>(pages);
}

}  // namespace tiny
