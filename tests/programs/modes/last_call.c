// A call that is the last instruction of its function, so that its return address lies in the next function.
// Build with -O0, which keeps the functions in order and leaves no padding between them.
#include <stdlib.h>
#include <time.h>

static void* volatile block;

__attribute__((noreturn)) void finish(void) {
  block = malloc(1000);
  while (clock() < CLOCKS_PER_SEC / 10) {
    for (volatile int i = 0; i < 1000000; i++) {
    }
  }
  exit(0);
}

void caller(void) { finish(); }
void neighbour(void) {}

int main(void) { caller(); }
