/* The compiler sees all of this allocator, so its callers keep values in the registers that it does not use. The sums
 * come out wrong if a hook changes one. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static _Alignas(16) char arena[64 << 20];
static size_t used;
static volatile size_t frees;

__attribute__((noinline)) void* malloc(size_t size) {
  void* const block = arena + used;
  used += (size + 15) & ~(size_t)15;
  return block;
}

__attribute__((noinline)) void free(void* block) { frees += block != NULL; }

void* calloc(size_t count, size_t size) { return malloc(count * size); }

void* realloc(void* block, size_t size) { return block != NULL ? memmove(malloc(size), block, size) : malloc(size); }

void* volatile block;

__attribute__((noinline)) void churn(uint64_t a, uint64_t b, uint64_t c, uint64_t d, double x, double y) {
  for (int i = 0; i < 1000; i++) {
    block = malloc(100);
    a = a * 3 + b, b = b * 5 + c, c = c * 7 + d, d = d * 9 + a, x = x * 0.5 + y, y = y * 0.25 + x;
    if (i % 4 != 0) free(block);
  }
  printf("%lu %lu %lu %lu %g %g\n", a, b, c, d, x, y);
}

int main(int argc, char** argv) {
  (void)argv;
  churn(argc, argc + 1, argc + 2, argc + 3, argc, argc + 1);
}
