/* An allocator over libc's, as hardening and accounting shims are. Some functions are served by others, and each block
 * has a header. It needs its constructor, as many such do. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { header = 16 };

static void* (*next_calloc)(size_t, size_t);
static void (*next_free)(void*);

__attribute__((constructor)) static void find_next(void) {
  next_calloc = (void* (*)(size_t, size_t))dlsym(RTLD_NEXT, "calloc");
  next_free = (void (*)(void*))dlsym(RTLD_NEXT, "free");
}

void* calloc(size_t count, size_t size) {
  size_t* const start = next_calloc(1, count * size + header);
  if (start == NULL) return NULL;
  *start = count * size;
  return (char*)start + header;
}

void* malloc(size_t size) { return calloc(1, size); }

void free(void* block) {
  if (block != NULL) next_free((char*)block - header);
}

void* realloc(void* block, size_t size) {
  void* const moved = malloc(size);
  if (moved == NULL || block == NULL) return moved;
  const size_t before = *(size_t*)((char*)block - header);
  memcpy(moved, block, before < size ? before : size);
  free(block);
  return moved;
}
