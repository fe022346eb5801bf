// Stands in for builds of Lean. With no macro it is laid out like the real one; each macro changes one thing.
#include <sys/mman.h>

#include <cstdint>
#include <vector>

#include "burn.h"

struct String {
  std::uint64_t header = 249ULL << 56;
  std::size_t size = sizeof text, capacity = sizeof text, length = sizeof text - 1;
  char text[7] = "mocked";
};

struct Name {
  std::uint64_t header = 0x0102ULL << 48;
  const void* prefix = reinterpret_cast<const void*>(1);
  const void* component = nullptr;
  std::uint64_t hash = 42;
};

struct Call {
  const Name* name;
#ifdef WIDER_CALLS
  std::size_t added[2] = {};
#endif
  std::size_t first_variable = 0, first_join_point = 0;
};

struct Interpreter {
  std::vector<std::uint64_t> variables, join_points;
  std::vector<Call> calls;
};

static const String string;
static Name name;

static void call(Interpreter& interpreter, int depth);

[[gnu::noipa]] static void eval_body(Interpreter& interpreter, int depth) {
#ifndef OTHER_MESSAGES
  if (depth < 0) puts("incomplete case");
#endif
  depth == 0 ? burn(300) : call(interpreter, depth - 1);
  STAY();
}

[[gnu::noipa]] static void call(Interpreter& interpreter, int depth) {
  if (depth < 0) puts("Could not find native implementation of external declaration");
  interpreter.calls.push_back({&name});
  eval_body(interpreter, depth);
  interpreter.calls.pop_back();
}

extern "C" [[gnu::noipa]] void lean_eval_const() {
  Interpreter interpreter;
  call(interpreter, 5);
}

int main() {
  name.component = &string;
#ifdef UNREADABLE_NAMES
  name.component = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#endif
#ifdef OTHER_TAGS
  name.header = 0x0702ULL << 48;
#endif
  lean_eval_const();
  return 0;
}
