/* An optimizer hides two functions here: tail_caller jumps to its callee, and the twins are merged. */
static volatile long rounds = 100000000;

#define WORK                                       \
  unsigned long sum = 0;                           \
  for (long i = 0; i < n; i++) sum += i * i ^ sum; \
  return sum

__attribute__((noinline)) static unsigned long first_twin(long n) { WORK; }
__attribute__((noinline)) static unsigned long second_twin(long n) { WORK; }
__attribute__((noinline)) static unsigned long tail_caller(long n) { return first_twin(n + 1); }

int main(void) { return tail_caller(rounds) + second_twin(rounds) == 1; }
