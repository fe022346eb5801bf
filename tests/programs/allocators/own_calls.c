/* Blocks that come by one function of an allocator's and go by another. Define JEMALLOC or MIMALLOC. */
#include <stdlib.h>
#ifdef JEMALLOC
#include <jemalloc/jemalloc.h>
#else
#include <mimalloc.h>
#endif

#define SITE __attribute__((noinline)) void
#define KEEP(call) (block = (call))

void* volatile block;

#ifdef JEMALLOC
SITE kept(void) {
  KEEP(mallocx(1000, MALLOCX_ZERO));
  KEEP(rallocx(mallocx(2000, 0), 30000, 0));
  xallocx(KEEP(mallocx(4001, 0)), 4096, 0, 0);
  block = NULL;
}

SITE freed(void) {
  sdallocx(KEEP(malloc(100)), 100, 0);
  dallocx(KEEP(calloc(20, 10)), 0);
  free(KEEP(mallocx(400, 0)));
  block = NULL;
}
#else
static mi_heap_t *lasting_heap, *passing_heap;

/* A heap is itself a block. */
__attribute__((constructor)) static void make_heaps(void) {
  lasting_heap = mi_heap_new();
  passing_heap = mi_heap_new();
}

SITE kept(void) {
  KEEP(mi_malloc_small(1000 - 6));
  KEEP(mi_strdup("12345"));
  KEEP(mi_realloc_aligned(mi_zalloc_aligned(2000, 64), 30000, 64));
  KEEP(mi_heap_recalloc(lasting_heap, mi_mallocn(4001, 1), 64, 64));
}

SITE freed(void) {
  mi_free_size(KEEP(malloc(100)), 100);
  KEEP(mi_heap_calloc(passing_heap, 20, 10));
  mi_heap_destroy(passing_heap);
  free(KEEP(mi_malloc(400)));
  block = NULL;
}
#endif

int main(void) {
  kept();
  freed();
}
