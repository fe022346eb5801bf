/* Spins at the bottom of a recursion whose depth is the argument, on a thread with a stack to match. */

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static volatile long sink;

__attribute__((noipa)) static void spin(void) {
  for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC;) {
    for (int i = 0; i < 1000000; ++i) sink += i;
  }
}

static void pong(long depth);

__attribute__((noipa)) static void ping(long depth) {
  pong(depth - 1);
  ++sink;
}

__attribute__((noipa)) static void pong(long depth) {
  if (depth <= 1) {
    spin();
  } else {
    ping(depth - 1);
  }
  ++sink;
}

static void* descend(void* depth) {
  ping(strtol(depth, NULL, 10));
  return NULL;
}

int main(int count, char** words) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, (size_t)256 << 20);
  pthread_t thread;
  return count != 2 || pthread_create(&thread, &attributes, descend, words[1]) != 0 || pthread_join(thread, NULL) != 0;
}
