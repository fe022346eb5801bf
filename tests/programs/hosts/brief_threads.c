// Starts and joins 20 threads, one at a time.

#include "tests/hosts/host.h"

static void* nothing(void* unused) { return unused; }

int main(void) {
  for (int i = 0; i < 20; i++) join_thread(start_thread(nothing, NULL));
}
