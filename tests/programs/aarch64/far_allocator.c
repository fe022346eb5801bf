/* An allocator whose functions begin in each way that a detour has to move, further from the program's start than a
 * jump reaches if the linker is told to put .far there. Every pointer is freed with another tag in its top byte. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define FAR __attribute__((noinline, section(".far"), aligned(32)))

static _Alignas(16) char arena[1 << 20];
static size_t used;
static volatile size_t frees;

FAR void* malloc(size_t size) {
  used += (size + 15) & ~(size_t)15;
  return arena + sizeof arena - used;
}

FAR void free(void* block) {
  if (block != NULL) frees++;
}

FAR void* calloc(size_t count, size_t size) { return malloc(count * size); }

FAR void* realloc(void* block, size_t size) {
  return block != NULL ? memmove(malloc(size), block, size) : malloc(size);
}

void* (*volatile allocate)(size_t) = malloc;
void* volatile block;

__attribute__((noinline)) void churn(void) {
  for (int i = 0; i < 1000; i++) {
    block = i % 2 ? allocate(100) : calloc(10, 10);
    free(i % 4 != 0 ? (void*)((uintptr_t)block | (uintptr_t)0x5a << 56) : NULL);
  }
}

int main(void) {
  churn();
  printf("%zu\n", frees);
}
