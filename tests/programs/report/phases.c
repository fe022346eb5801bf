/* Spends known CPU times, in order:
 *   60 ms in a constructor; 100 ms in `parse`, inlined into `load`; 100 ms in `compute` (argv[1] ms if given), in the
 *   region "work"; 100 ms under mutual recursion 2000 deep, in "work" > "deep"; 100 ms on the thread "helper";
 *   100 ms in a child process; 60 ms in an exit handler. */
#define _GNU_SOURCE
#include <profrt.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))

static volatile long sink;

static long thread_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

KEEP static void spin(long ms) {
  for (const long end = thread_ms() + ms; thread_ms() < end;) {
    for (int i = 0; i < 200000; ++i) sink += i; /* the hot line */
  }
}

KEEP __attribute__((constructor)) static void before_main(void) { spin(60); }
KEEP static void after_main(void) { spin(60); }
static inline __attribute__((always_inline)) void parse(void) { spin(100); }
KEEP static void load(void) { parse(); }
KEEP static void compute(long ms) { spin(ms); }
KEEP static void in_child(void) { spin(100); }

KEEP static void ping(int depth);
KEEP static void pong(int depth) { depth == 0 ? spin(100) : ping(depth - 1); }
KEEP static void ping(int depth) { pong(depth); }

KEEP static void* help(void* unused) {
  pthread_setname_np(pthread_self(), "helper");
  spin(100);
  return unused;
}

int main(int argc, char** argv) {
  load();
  profrt_region_begin("work");
  compute(argc > 1 ? atol(argv[1]) : 100);
  profrt_region_begin("deep");
  ping(1000);
  profrt_region_end();
  profrt_region_end();

  pthread_t helper;
  pthread_create(&helper, NULL, help, NULL);
  pthread_join(helper, NULL);
  if (fork() == 0) {
    in_child();
    exit(0);
  }
  wait(NULL);
  return atexit(after_main);
}
