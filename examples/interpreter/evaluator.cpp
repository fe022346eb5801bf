#include "evaluator.h"

#include <iostream>
#include <stdexcept>

#include "fibers.h"

namespace tiny {
namespace {

using Kind = Expression::Kind;
using Slots = std::vector<Value>;

/// Shows a function in profiles until the end of the scope, even if an exception ends it.
class ProfiledCall {
 public:
  /// Inlined, because the frame belongs to the native function that pushes it.
  [[gnu::always_inline]] explicit ProfiledCall(const Function& function) {
    profrt_frame_push(&frame_, &function.description);
  }
  ~ProfiledCall() { profrt_frame_pop(&frame_); }
  ProfiledCall(const ProfiledCall&) = delete;
  ProfiledCall& operator=(const ProfiledCall&) = delete;

 private:
  profrt_frame frame_;
};

Value evaluate(const Expression& expression, Slots& slots);

Value call(const Function& function, Slots slots) {
  if (fibers::is_stack_nearly_full()) {
    throw std::runtime_error(std::string("the recursion is too deep in ") + function.description.name);
  }
  slots.resize(function.slot_count);
  if (function.machine_code != nullptr) return function.machine_code(slots.data());
  const ProfiledCall profiled(function);
  return evaluate(function.body, slots);
}

Slots arguments_of(const Expression& expression, Slots& slots) {
  Slots arguments;
  arguments.reserve(expression.callee->slot_count);
  for (const Expression& argument : expression.parts) arguments.push_back(evaluate(argument, slots));
  return arguments;
}

/// Dividing by zero gives zero.
Value apply(Value symbol, Value left, Value right) {
  if (symbol == '+') return left + right;
  if (symbol == '-') return left - right;
  if (symbol == '*') return left * right;
  if (symbol == '<') return left < right ? 1 : 0;
  if (right == 0) return 0;
  return symbol == '/' ? left / right : left % right;
}

Value evaluate(const Expression& expression, Slots& slots) {
  const std::vector<Expression>& parts = expression.parts;
  Value result = 0;
  switch (expression.kind) {
    case Kind::number:
      return expression.value;
    case Kind::variable:
      return slots[expression.value];
    case Kind::assignment:
      return slots[expression.value] = evaluate(parts[0], slots);
    case Kind::binary:
      result = evaluate(parts[0], slots);
      return apply(expression.value, result, evaluate(parts[1], slots));
    case Kind::choice:
      return evaluate(parts[evaluate(parts[0], slots) != 0 ? 1 : 2], slots);
    case Kind::call:
      return call(*expression.callee, arguments_of(expression, slots));
    case Kind::block:
      for (const Expression& part : parts) result = evaluate(part, slots);
      break;
    case Kind::loop:
      while (evaluate(parts[0], slots) != 0) evaluate(parts[1], slots);
      break;
    case Kind::spawn:
      fibers::spawn([callee = expression.callee, values = arguments_of(expression, slots)] { call(*callee, values); });
      break;
    case Kind::yield:
      fibers::yield();
      break;
    case Kind::print:
      std::cout << evaluate(parts[0], slots) << '\n';
      break;
  }
  return result;
}

}  // namespace

void run(const Program& program) {
  const auto main = program.functions.find("main");
  if (main == program.functions.end()) throw std::runtime_error(program.path + " has no function main");
  fibers::spawn([&] { call(main->second, {}); });
  fibers::run_all();
}

}  // namespace tiny
