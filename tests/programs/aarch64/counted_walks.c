/* Walks stacks with profrt and with libunwind. Between `count_profrt` or `count_libunwind` and `stop_counting`, an
 * emulator counts the instructions. The arguments are the depth, and how many of the innermost frames differ from walk
 * to walk. */
#include <profrt.h>
#include <stdio.h>
#include <stdlib.h>

int unw_backtrace(void** frames, int capacity);

#define MARKER(name) \
  __attribute__((noinline)) void name(void) { __asm__ volatile("// " #name); }
MARKER(count_profrt)
MARKER(count_libunwind)
MARKER(stop_counting)

enum { warming_rounds = 30, counted_rounds = 10 };

static void* frames[256];
static int is_counted, frame_count, changing;
static unsigned path;

static void walk(void) {
  if (is_counted) count_profrt();
  const int ours = profrt_backtrace(frames, 256);
  if (is_counted) count_libunwind();
  const int theirs = unw_backtrace(frames, 256);
  stop_counting();
  if (ours != theirs) exit(1);
  frame_count += is_counted ? ours : 0;
}

static void (*const steps[4])(int);

#define STEP(name, size)                                                              \
  __attribute__((noinline)) static void name(int left) {                              \
    volatile char room[size];                                                         \
    room[0] = 0;                                                                      \
    if (left <= changing) path = path * 1103515245 + 12345;                           \
    left == 0 ? walk() : steps[(left <= changing ? path >> 16 : left) % 4](left - 1); \
    room[0]++;                                                                        \
  }
STEP(first, 8)
STEP(second, 40)
STEP(third, 100)
STEP(fourth, 200)
static void (*const steps[4])(int) = {first, second, third, fourth};

int main(int count, char** arguments) {
  changing = (int)strtol(arguments[count - 1], NULL, 10);
  for (int round = 0; round < warming_rounds + counted_rounds; round++) {
    is_counted = round >= warming_rounds;
    first((int)strtol(arguments[1], NULL, 10));
  }
  printf("%d\n", frame_count);
}
