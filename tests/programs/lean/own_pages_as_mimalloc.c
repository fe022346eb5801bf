// Stands in for the mimalloc that Lean's official releases link in: an allocator under its names, with pages of its
// own.
#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>

static atomic_size_t used;
static char* pages;

__attribute__((constructor(101))) static void reserve(void) {
  pages = mmap(NULL, 1UL << 32, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

void* mi_malloc(size_t size) { return pages + atomic_fetch_add(&used, (size + 16) / 16 * 16); }

void mi_free(void* block) {
  if (block != NULL) *(volatile char*)block = 0;
}
