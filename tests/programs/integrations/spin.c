/* spin [MILLISECONDS]: uses that much CPU time in hot_leaf, under hot_main and then again under hot_thread. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static volatile unsigned long sink;
static long milliseconds = 100;

static long cpu_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

__attribute__((noinline)) static void hot_leaf(void) {
  const long end = cpu_milliseconds() + milliseconds;
  while (cpu_milliseconds() < end) {
    for (int i = 0; i < 500000; i++) sink += i;
  }
}

__attribute__((noinline)) static void hot_main(void) {
  hot_leaf();
  sink = 1;
}

static void* hot_thread(void* unused) {
  hot_leaf();
  return unused;
}

int main(int argc, char** argv) {
  if (argc > 1) milliseconds = atol(argv[1]);
  hot_main();
  pthread_t thread;
  return pthread_create(&thread, NULL, hot_thread, NULL) || pthread_join(thread, NULL);
}
