// equal_parts SECONDS: spends that long in each of five ways. Prints what each took by its own clock, and getrusage's
// total, in seconds.

#include "tests/hosts/host.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/resource.h>

enum { ROUNDS = 8 };
static double slice;

NOINLINE void part_user(void) { work(slice); }

NOINLINE void part_calls(void) {
  static char buffer[256 << 10];
  const int zeros = open("/dev/zero", O_RDONLY);
  for (const double end = thread_seconds() + slice; thread_seconds() < end;) {
    CHECK(read(zeros, buffer, sizeof buffer) == sizeof buffer);
  }
  close(zeros);
}

NOINLINE void part_faults(void) {
  enum { SIZE = 64 * PAGE };
  volatile char* memory = guarded_memory(SIZE);
  for (const double end = thread_seconds() + slice; thread_seconds() < end;) {
    for (size_t i = 0; i < SIZE; i += PAGE) memory[i] = 1;
    CHECK(madvise((void*)memory, SIZE, MADV_DONTNEED) == 0);
  }
}

NOINLINE void part_short(void) { work(200e-6); }
NOINLINE void part_long(void) { work(slice / 2); }

struct Part {
  const char* name;
  void (*run)(void);
  int has_threads;
  atomic_long spent_ns;
};

static void* run_timed(void* argument) {
  struct Part* part = argument;
  const double start = thread_seconds();
  part->run();
  part->spent_ns += (long)((thread_seconds() - start) * 1e9);
  return NULL;
}

int main(int count, char** arguments) {
  CHECK(count == 2);
  slice = atof(arguments[1]) / ROUNDS;
  struct Part parts[] = {{"part_user", part_user, 0, 0},
                         {"part_calls", part_calls, 0, 0},
                         {"part_faults", part_faults, 0, 0},
                         {"part_short", part_short, 1, 0},
                         {"part_long", part_long, 1, 0}};
  for (int round = 1; round <= ROUNDS; round++) {
    for (struct Part* part = parts; part < parts + COUNT(parts); part++) {
      if (!part->has_threads) run_timed(part);
      while (part->has_threads && part->spent_ns < round * slice * 1e9) {
        const pthread_t threads[] = {start_thread(run_timed, part), start_thread(run_timed, part)};
        for (size_t i = 0; i < COUNT(threads); i++) join_thread(threads[i]);
      }
    }
  }
  for (size_t i = 0; i < COUNT(parts); i++) printf("%s %f\n", parts[i].name, parts[i].spent_ns * 1e-9);
  struct rusage usage;
  CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
  printf("total %f\n",
         usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6);
}
