// Allocates so many blocks in `parses` as its argument says, and computes in `mixes`.
#include <stdlib.h>

void* volatile kept;
volatile unsigned long result;

__attribute__((noinline)) void parses(long count) {
  for (long i = 0; i < count; i++) free(kept), kept = malloc(32);
}

static inline unsigned long divides(unsigned long value, unsigned long by) { return value * 31 % by; }

__attribute__((noinline)) void mixes(long rounds) {
  unsigned long state = 1;
  for (long i = 0; i < rounds; i++) {
    state = divides(divides(divides(divides(divides(state + i, rounds), rounds - 1), rounds), rounds - 1), rounds);
  }
  result = state;
}

__attribute__((noinline)) void recurs(int depth) {
  if (depth == 0) return mixes(5000000);
  recurs(depth - 1);
  result++;
}

int main(int argc, char** argv) {
  parses(atol(argv[1]));
  mixes(argc > 2 ? atol(argv[2]) : 0);
  if (argc > 3) recurs(atoi(argv[3]));
  return atol(argv[1]) == 0;
}
