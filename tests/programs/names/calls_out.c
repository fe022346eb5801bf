/* Spends its time outside its own code: in the vDSO, in libc's memmove, and in code that it generates. */

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static char buffer[1 << 16];
static void (*generated)(long);

static void read_clock(void) {
  struct timespec now;
  for (int i = 0; i < 1000; ++i) clock_gettime(CLOCK_MONOTONIC, &now);
}

static void move_bytes(void) {
  volatile size_t size = sizeof buffer - 1;
  for (int i = 0; i < 100; ++i) memmove(buffer + 1, buffer, size);
}

static void run_generated(void) { generated(1000000); }

static void for_a_while(void (*work)(void)) {
  for (const clock_t end = clock() + CLOCKS_PER_SEC / 12; clock() < end;) work();
}

/* Prints the path of its perf map, for the caller to remove. */
int main(void) {
  static const unsigned char count_down[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3}; /* 1: dec %rdi; jnz 1b; ret */
  void* const code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (code == MAP_FAILED) return 1;
  memcpy(code, count_down, sizeof count_down);
  if (mprotect(code, 4096, PROT_READ | PROT_EXEC) != 0) return 1;
  generated = (void (*)(long))code;

  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  FILE* const map = fopen(path, "w");
  if (map == NULL) return 1;
  fprintf(map, "%lx %zx JS:count down\n", (unsigned long)code, sizeof count_down);
  fclose(map);
  puts(path);

  for_a_while(read_clock);
  for_a_while(move_bytes);
  for_a_while(run_generated);
  return 0;
}
