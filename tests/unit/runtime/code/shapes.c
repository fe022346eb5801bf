/* Each function has another shape of frame: see shapes.h. */

#include <alloca.h>
#include <stdlib.h>
#include <string.h>

typedef void Next(void* argument);

#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")
#define SHAPE(name) void name(Next* next, void* argument, __attribute__((unused)) unsigned long size)

SHAPE(plain) {
  next(argument);
  KEEP(0);
}

SHAPE(saves_registers) {
  __asm__ volatile("mov $1, %%ebx; mov $2, %%r12d; mov $3, %%r15d" : : : "rbx", "r12", "r13", "r14", "r15");
  next(argument);
  KEEP(size);
}

SHAPE(large_frame) {
  char buffer[70000];
  KEEP(buffer);
  next(argument);
  KEEP(buffer);
}

SHAPE(uses_alloca) {
  char* buffer = alloca(size + 1);
  KEEP(buffer);
  next(argument);
  KEEP(buffer);
}

SHAPE(realigns) {
  _Alignas(128) char buffer[128];
  KEEP(buffer);
  next(argument);
  KEEP(buffer);
}

SHAPE(realigns_and_allocates) {
  _Alignas(64) char aligned[64];
  char* buffer = alloca(size + 1);
  KEEP(aligned);
  KEEP(buffer);
  next(argument);
  KEEP(buffer);
}

/* A tail call, through the PLT. */
SHAPE(calls_last) { plain(next, argument, size); }

SHAPE(calls_libc) {
  char* text = malloc(size + 2);
  memset(text, '1', size + 1);
  text[size % 8] = 0;
  KEEP(strtol(text, NULL, 10));
  next(argument);
  free(text);
}

SHAPE(has_early_exit) {
  if (size % 2 == 0) {
    next(argument);
    return;
  }
  for (unsigned long i = 0; i < size % 4; ++i) KEEP(getenv(""));
  next(argument);
  KEEP(size);
}
