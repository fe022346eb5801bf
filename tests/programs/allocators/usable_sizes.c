/* Asks how large each of its blocks really is, and prints the sums of what it allocated and of what it kept. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

void* volatile block;
static size_t allocated;
static size_t live;

__attribute__((noinline)) void claims(void) {
  for (int i = 0; i < 300000; i++) {
    block = malloc(1 + i % 50);
    allocated += malloc_usable_size(block);
    if (i % 3 == 0) {
      free(block);
    } else {
      live += malloc_usable_size(block);
    }
  }
}

int main(void) {
  claims();
  printf("%zu %zu\n", allocated, live);
}
