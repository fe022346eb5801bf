/* Each function has another shape of frame: see shapes.h. */

#include <alloca.h>
#include <stdlib.h>
#include <string.h>

typedef void Next(void* argument);

#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")
#ifdef __aarch64__
#define CHANGE_TWO_REGISTERS() __asm__ volatile("mov x19, 1; mov x20, 2" : : : TWO_REGISTERS)
#define TWO_REGISTERS "x19", "x20"
#define THREE_MORE_REGISTERS "x27", "x28", "d8"
#else
#define CHANGE_TWO_REGISTERS() __asm__ volatile("mov $1, %%ebx; mov $2, %%r12d" : : : TWO_REGISTERS)
#define TWO_REGISTERS "rbx", "r12"
#define THREE_MORE_REGISTERS "r13", "r14", "r15"
#endif
#define SHAPE(name) void name(Next* next, void* argument, __attribute__((unused)) unsigned long size)

SHAPE(plain) {
  next(argument);
  KEEP(0);
}

SHAPE(saves_registers) {
  CHANGE_TWO_REGISTERS();
  __asm__ volatile("" : : : THREE_MORE_REGISTERS);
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

#define DEPTH(descent) ((descent) & 0xffffff)
#define IS_ODD_ONE(descent) (DEPTH(descent) == DEPTH((descent) >> 24))
#define RECURSIVE_SHAPE(name) __attribute__((noinline, visibility("protected"))) SHAPE(name)

/* The two calls differ in what follows them, so that the compiler cannot merge them. */
#define DESCEND(name)               \
  if (DEPTH(size) == 0) {           \
    next(argument);                 \
  } else if (IS_ODD_ONE(size)) {    \
    name(next, argument, size - 1); \
    __asm__ volatile("nop");        \
  } else {                          \
    name(next, argument, size - 1); \
  }                                 \
  KEEP(0)

RECURSIVE_SHAPE(recurses) { DESCEND(recurses); }

RECURSIVE_SHAPE(recurses_saving_registers) {
  CHANGE_TWO_REGISTERS();
  DESCEND(recurses_saving_registers);
  /* Enough to need every register that a call keeps, rbp too. */
  __asm__ volatile("" : : "r"(next), "r"(argument), "r"(size), "r"(size * 3) : TWO_REGISTERS);
}

/* The larger frame still holds the return addresses of an earlier descent. */
RECURSIVE_SHAPE(recurses_allocating) {
  char* buffer = alloca(1 + (IS_ODD_ONE(size) ? size >> 48 : 0));
  KEEP(buffer);
  if (DEPTH(size) == 0) {
    next(argument);
  } else {
    recurses_allocating(next, argument, size - 1);
  }
  KEEP(buffer);
}
