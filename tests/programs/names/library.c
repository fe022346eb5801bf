/* One of each kind of function that a library can hold. FIRST and SECOND let a rebuild swap two names. */

#include <stdlib.h>
#include <string.h>

#ifndef FIRST
#define FIRST alpha
#define SECOND omega
#endif
#ifndef BALLAST
#define BALLAST 1
#endif

#define KEEP __attribute__((noinline, used))

const char ballast[BALLAST] = {1};
volatile int sink;

KEEP int FIRST(int n) { return n * 3 + sink; }

KEEP static int hidden(int n) {
  for (int i = 0; i < n; ++i) sink += i;
  return sink;
}

KEEP int SECOND(int n) { return hidden(n) + 1; }

KEEP int __internal_take(int n) { return n * 5 + sink; }
int take(int n) __attribute__((weak, alias("__internal_take")));

KEEP static int mix_narrow(int n) { return n * 7 + sink; }
KEEP static int mix_wide(int n) { return n * 11 + sink; }
static int (*choose_mix(void))(int) { return sink ? mix_wide : mix_narrow; }
int mix(int n) __attribute__((ifunc("choose_mix")));

KEEP static int behind_thunk(int n) { return n * 13 + sink; }
KEEP int thunk(int n) { return behind_thunk(n); }

KEEP int l_foo(int n) { return n * 17 + sink; }

KEEP int has_cold_part(const char* text) {
  if (text == NULL) abort();
  return (int)strlen(text) + atoi(text) + (getenv(text) != NULL);
}

/* Assembly with no unwind data: an exported function, a local one after padding, and a label with no size. */
__asm__(
    ".text\n"
    ".p2align 4\n"
    ".globl sized_assembly\n"
    ".type sized_assembly, @function\n"
    "sized_assembly: ret\n"
    ".size sized_assembly, . - sized_assembly\n"
    ".p2align 4\n"
    ".type local_assembly, @function\n"
    "local_assembly: xor %eax, %eax; inc %eax; inc %eax; ret\n"
    ".size local_assembly, . - local_assembly\n"
    ".globl bare_label\n"
    "bare_label: xor %eax, %eax; inc %eax; ret\n");
