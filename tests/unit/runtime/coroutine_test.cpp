// A stack of the program's own making ends in whatever its maker put there.

#include <doctest/doctest.h>

#include "tests/unit/runtime/shape_chain.h"

namespace profrt::tests {
namespace {

/// Jumps into `shape` on a new stack, as if it had been called from `return_address` with `fp` in rbp, and says how a
/// walk from its callee ends.
format::WalkEnd end_of_walk(const Library& library, const char* shape, std::uintptr_t return_address, greg_t fp) {
  static Unwinder unwinder;
  static unwind::Trace trace;
  static ucontext_t home;
  static bool has_walked = false;
  Next* const walk_and_leave = [](void*) {
    ucontext_t here;
    getcontext(&here);
    unwinder.walk(trace, here.uc_mcontext);
    has_walked = true;
    setcontext(&home);
  };

  alignas(16) static std::array<std::uintptr_t, 1 << 14> stack;
  stack.fill(0);
  std::uintptr_t& top = stack[stack.size() - 201];
  top = return_address;
  ucontext_t start;
  getcontext(&start);
  greg_t* const registers = start.uc_mcontext.gregs;
  registers[REG_RIP] = static_cast<greg_t>(library.address(shape));
  registers[REG_RSP] = reinterpret_cast<greg_t>(&top);
  registers[REG_RDI] = reinterpret_cast<greg_t>(walk_and_leave);
  registers[REG_RDX] = 0;
  registers[REG_RBP] = fp;
  has_walked = false;
  getcontext(&home);
  if (!has_walked) setcontext(&start);
  return trace.end();
}

TEST_CASE("a coroutine's stack is whole if it ends as coroutine libraries end theirs, and not otherwise") {
  const Library library(SHAPES);
  const std::uintptr_t after_no_call = library.address("bare_pushes") + 1;
  constexpr format::WalkEnd root = format::WalkEnd::root;
  CHECK(end_of_walk(library, "plain", 0, 1) == root);
  CHECK(end_of_walk(library, "never_returns", 0, 1) == root);
  CHECK(end_of_walk(library, "plain", library.address("saves_registers"), 1) == root);
  CHECK(end_of_walk(library, "bare_frame_pointer", after_no_call, 0) == root);

  CHECK(end_of_walk(library, "plain", 0x1234, 1) != root);
  CHECK(end_of_walk(library, "bare_frame_pointer", 0x1234, 0) != root);
  CHECK(end_of_walk(library, "bare_frame_pointer", after_no_call, 1) != root);
}

}  // namespace
}  // namespace profrt::tests
