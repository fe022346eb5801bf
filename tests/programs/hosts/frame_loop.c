// frame_loop SECONDS KIND:MICROSECONDS...: a loop that keeps time by the monotonic clock, as the kernel's tick does.
// Its up to three parts run in `first`, `second` and `third`. With a ~ before its kind, a part's length is random.
// Prints each part's share of the CPU time.

#include "tests/hosts/host.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>

enum kind { READ, RANDOM, TINY, MIXED, FAULT, COMPUTE, SLEEP, KINDS };
static const char* const kind_names[KINDS] = {"read", "random", "tiny", "mixed", "fault", "compute", "sleep"};

static char buffer[128 << 10] __attribute__((aligned(64 << 10)));
static int zeros;

static long now_ns(void) { return (long)(seconds_on(CLOCK_MONOTONIC) * 1e9); }

ALWAYS_INLINE void run_until(enum kind kind, long end_ns) {
  const struct timespec end = {end_ns / 1000000000, end_ns % 1000000000};
  while (now_ns() < end_ns) {
    if (kind == READ || kind == MIXED) CHECK(read(zeros, buffer, sizeof buffer) == sizeof buffer);
    if (kind == RANDOM) CHECK(getrandom(buffer, 1024, 0) == 1024);
    if (kind == TINY || kind == MIXED) getppid();
    if (kind == FAULT) CHECK(madvise(buffer, 64 << 10, MADV_DONTNEED) == 0);
    for (int i = 0; kind == FAULT && i < 64 << 10; i += 4096) ((volatile char*)buffer)[i] = 1;
    if (kind == COMPUTE) spin(2000);
    if (kind == SLEEP) CHECK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == 0);
  }
}

NOINLINE void first(enum kind kind, long end_ns) { run_until(kind, end_ns); }
NOINLINE void second(enum kind kind, long end_ns) { run_until(kind, end_ns); }
NOINLINE void third(enum kind kind, long end_ns) { run_until(kind, end_ns); }

struct part {
  const char* name;
  void (*run)(enum kind, long);
  enum kind kind;
  int is_random;
  long length_ns;
  double used;
};

static void parse(char* text, struct part* part) {
  part->is_random = *text == '~';
  char* const colon = strchr(text, ':');
  CHECK(colon != NULL);
  *colon = 0;
  part->length_ns = atol(colon + 1) * 1000;
  while (strcmp(kind_names[part->kind], text + part->is_random) != 0) CHECK(++part->kind < KINDS);
}

int main(int count, char** arguments) {
  struct part parts[] = {
      {.name = "first", .run = first}, {.name = "second", .run = second}, {.name = "third", .run = third}};
  CHECK(count > 2 && count <= 5);
  struct part* const last = &parts[count - 3];
  for (int i = 2; i < count; i++) parse(arguments[i], &parts[i - 2]);
  CHECK((zeros = open("/dev/zero", O_RDONLY)) >= 0);

  const double seconds = atof(arguments[1]), start = thread_seconds();
  double used = 0;
  for (long end_ns = now_ns(); used < seconds;) {
    for (struct part* part = parts; part <= last; part++) {
      end_ns += part->is_random ? random() % (2 * part->length_ns) : part->length_ns;
      // It passed while another program had the processor.
      if (now_ns() >= end_ns) continue;
      part->run(part->kind, end_ns);
      const double took = thread_seconds() - start - used;
      part->used += took;
      used += took;
    }
  }
  for (const struct part* part = parts; part <= last; part++) printf("%s %f\n", part->name, part->used / used);
}
