/* holds_memory mapped|blocks|tiny|paused: holds 64 MiB in that way. Define LINKED for the last. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#ifdef LINKED
#include <profrt.h>
#endif

enum { total = 64 << 20 };

void* volatile block;

static void hold_blocks(size_t size, size_t count) {
  while (count-- > 0) block = memset(block = malloc(size), 1, size);
}

int main(int count, char** arguments) {
  if (count != 2) return 2;
  if (strcmp(arguments[1], "mapped") == 0) {
    block = memset(mmap(NULL, total, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, total);
  } else if (strcmp(arguments[1], "tiny") == 0) {
    /* glibc takes 32 bytes for each. */
    hold_blocks(4, total / 32);
  } else {
#ifdef LINKED
    hold_blocks(1 << 20, 4);
    if (strcmp(arguments[1], "paused") == 0) profrt_pause();
#endif
    hold_blocks(1 << 16, total >> 16);
  }
}
