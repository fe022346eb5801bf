// Four threads malloc, realloc and free blocks of mixed sizes, checking their contents.

#include "tests/hosts/host.h"

enum { THREADS = 4, SLOTS = 256 };

NOINLINE void hot_malloc_storm(unsigned seed) {
  unsigned char* block[SLOTS] = {0};
  while (thread_seconds() < WORK_SECONDS / 4) {
    for (int i = 0; i < 10000; i++) {
      int slot = rand_r(&seed) % SLOTS;
      size_t size = 1 + rand_r(&seed) % (i % 500 ? 4096 : 1 << 20);
      if (block[slot] && block[slot][0] != slot) FAIL("block %d was overwritten", slot);
      if (i % 4) {
        free(block[slot]);
        block[slot] = malloc(size);
      } else {
        block[slot] = realloc(block[slot], size);
      }
      if (!block[slot]) FAIL("out of memory");
      block[slot][0] = block[slot][size - 1] = slot;
    }
  }
  for (int slot = 0; slot < SLOTS; slot++) free(block[slot]);
}

static void* worker(void* seed) {
  hot_malloc_storm((unsigned long)seed);
  return NULL;
}

int main(void) {
  pthread_t thread[THREADS];
  for (long i = 0; i < THREADS; i++) thread[i] = start_thread(worker, (void*)i);
  for (int i = 0; i < THREADS; i++) join_thread(thread[i]);
  say_ok();
}
