/* deep mutual|self|varying DEPTH: spins at the bottom of a recursion, on a thread with a stack to match. */

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static volatile long sink;

__attribute__((noipa)) static void spin(void) {
  for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 3;) {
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

__attribute__((noipa)) static void recurse(long depth, void (*at_bottom)(void)) {
  if (depth <= 1) {
    at_bottom();
  } else {
    recurse(depth - 1, at_bottom);
  }
  ++sink;
}

#define BRIEF_SPIN(name)                          \
  __attribute__((noipa)) static void name(void) { \
    for (int i = 0; i < 1000000; ++i) sink += i;  \
  }
BRIEF_SPIN(at_half_depth)
BRIEF_SPIN(at_full_depth)
BRIEF_SPIN(at_one_more)

__attribute__((noipa)) static void vary(long depth) {
  for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 3;) {
    recurse(depth / 2, at_half_depth);
    recurse(depth, at_full_depth);
    recurse(depth + 1, at_one_more);
  }
}

static void* descend(void* stored) {
  char** words = stored;
  const long depth = strtol(words[2], NULL, 10);
  if (strcmp(words[1], "mutual") == 0) ping(depth);
  if (strcmp(words[1], "self") == 0) recurse(depth, spin);
  if (strcmp(words[1], "varying") == 0) vary(depth);
  return NULL;
}

int main(int count, char** words) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, (size_t)256 << 20);
  pthread_t thread;
  return count != 3 || pthread_create(&thread, &attributes, descend, words) != 0 || pthread_join(thread, NULL) != 0;
}
