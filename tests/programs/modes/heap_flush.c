// Fills a cache from 50 stacks, and frees it in random order. At each quarter of that, it prints the Unix time in
// nanoseconds and the bytes left. With an argument, it executes that program in place of freeing.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { BLOCKS = 100000, SIZE = 1000, STACKS = 50, PAUSES = 500 };

static void* blocks[BLOCKS];
volatile int sink;

__attribute__((noinline)) void* by_depth(int depth) {
  void* const block = depth > 0 ? by_depth(depth - 1) : malloc(SIZE);
  sink = depth;
  return block;
}

int main(int argc, char** argv) {
  for (int i = 0; i < BLOCKS; i++) {
    const int place = rand() % (i + 1);
    blocks[i] = blocks[place];
    blocks[place] = by_depth(i % STACKS);
    if (i % (BLOCKS / PAUSES) == 0) usleep(1000);
  }
  if (argc > 1) return execv(argv[1], argv + 1);
  for (int i = 0; i < BLOCKS; i++) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (i % (BLOCKS / 4) == 0) printf("%ld%09ld %d\n", now.tv_sec, now.tv_nsec, (BLOCKS - i) * SIZE);
    free(blocks[i]);
    if (i % (BLOCKS / PAUSES) == 0) usleep(1000);
  }
}
