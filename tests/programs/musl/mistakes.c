// The argument names a function that makes a classic mistake.

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define NOINLINE __attribute__((noipa))

static int has_time(void) { return clock() < CLOCKS_PER_SEC / 2; }

NOINLINE static void flushing(void) {
  FILE* const file = tmpfile();
  while (has_time()) {
    for (int line = 0; line < 1000; line++) fputs("x\n", file), fflush(file);
    rewind(file);
  }
}

NOINLINE static void* locking(void* unused) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  for (int is_busy = 1; is_busy;) {
    pthread_mutex_lock(&lock);
    for (volatile int turn = 0; turn < 2000000; turn++) continue;
    is_busy = has_time();
    pthread_mutex_unlock(&lock);
  }
  return unused;
}

int main(int count, char** arguments) {
  const char* const name = arguments[count - 1];
  if (strcmp(name, "flushing") == 0) flushing();
  if (strcmp(name, "locking") != 0) return 0;
  pthread_t threads[3];
  for (int index = 0; index < 3; index++) pthread_create(&threads[index], NULL, locking, NULL);
  locking(NULL);
  for (int index = 0; index < 3; index++) pthread_join(threads[index], NULL);
}
