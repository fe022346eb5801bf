/* Works for tenant `a`, for tenant `b` and for nobody, and keeps 1, 2 and 4 blocks of 1000 bytes for them. It prints
 * the CPU time of each, in ns. argv[1] scales b's work. With argv[2], that is a label's key and value throughout. */
#include <profrt.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void* volatile block;

static long cpu_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000L + now.tv_nsec;
}

__attribute__((noipa)) static long serve(const char* tenant, int blocks, long milliseconds) {
  const long start = cpu_ns();
  profrt_label("tenant", tenant);
  for (int i = 0; i < blocks; ++i) block = malloc(1000);
  while (cpu_ns() - start < milliseconds * 1000000)
    for (volatile int i = 0; i < 100000; ++i) continue;
  nanosleep(&(struct timespec){0, 30000000}, NULL);
  return cpu_ns() - start;
}

int main(int argc, char** argv) {
  if (argc > 2) profrt_label(argv[2], argv[2]);
  profrt_label("thread", "mine");
  const long a = serve("a", 1, 100);
  const long b = serve("b", 2, 200 * atoi(argv[1]));
  printf("%ld %ld %ld\n", a, b, serve(NULL, 4, 50));
  return 0;
}
