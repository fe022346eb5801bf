/* A stand-in for Lean's runtime from 4.35: one function allocates, and the code that frees is inlined. */
#include <stddef.h>

static _Alignas(16) char arena[1 << 16];
static size_t used;
static void* volatile free_list;

/* The real one calls into other files, so its callers can assume nothing of it. */
__attribute__((noipa)) void* lean_alloc_small_object_core(unsigned size) {
  void* const reused = free_list;
  if (reused == NULL) return &arena[(used += size) - size];
  free_list = *(void**)reused;
  return reused;
}

static volatile unsigned object_size = 48;

__attribute__((noinline)) void churn(void) {
  for (int i = 0; i < 1000; i++) {
    void** const object = lean_alloc_small_object_core(object_size);
    *object = free_list;
    free_list = object;
  }
}

int main(void) { churn(); }
