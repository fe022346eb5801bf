/* Says whether glibc's allocator served a block, and keeps it. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

void* volatile block;

__attribute__((noinline)) void kept(void) { block = malloc(50000); }

int main(void) {
  const size_t before = mallinfo2().uordblks;
  kept();
  puts(mallinfo2().uordblks - before >= 50000 ? "glibc" : "another");
}
