/* Works for a fixed amount of CPU time, so that it has samples on any machine and under an emulator. */
#include <stdlib.h>
#include <time.h>

__attribute__((noinline)) static void busy(void) {
  while (clock() < CLOCKS_PER_SEC / 2) {
    for (volatile long turn = 0; turn < 2000000; turn++) continue;
  }
}

int main(void) {
  busy();
  return getenv("BUSY_FAILS") != NULL;
}
