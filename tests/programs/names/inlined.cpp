// Spends its time in a lambda, inlined into a method, inlined into `outer`. Nothing but `outer` has external linkage.

#include <cstdlib>

namespace shapes {
namespace {

struct Grid {
  __attribute__((always_inline)) unsigned long walk(unsigned long steps) {
    const auto visit = [&]() __attribute__((always_inline)) {
      for (volatile unsigned long i = 0; i < steps; i = i + 1) cells += i;  // the hot line
    };
    visit();
    return cells;
  }

  unsigned long cells = 0;
};

}  // namespace

__attribute__((noinline)) unsigned long outer(unsigned long steps) { return Grid{}.walk(steps); }

}  // namespace shapes

int main(int argc, char** argv) { return shapes::outer(argc > 1 ? std::atol(argv[1]) : 80000000) == 1; }
