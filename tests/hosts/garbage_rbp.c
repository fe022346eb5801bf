// Loops in inline assembly that, with no CFI, moves the stack pointer and fills the frame pointer and the new stack
// with junk. Right result: the frame pointer keeps its junk value.

#include "tests/hosts/host.h"

NOINLINE uintptr_t hot_garbage_rbp(uintptr_t junk) {
  uintptr_t after;
#ifdef __aarch64__
  __asm__ volatile(
      "stp x29, x30, [sp, -16]!\n"
      "mov x29, %[junk]\n"
      "mov x30, %[junk]\n"
      ".rept 17\n stp x29, x30, [sp, -16]!\n .endr\n"
      "mov x9, 0x400000\n"
      "1: subs x9, x9, 1\n"
      "b.ne 1b\n"
      "mov %[after], x29\n"
      "add sp, sp, 17 * 16\n"
      "ldp x29, x30, [sp], 16\n"
      : [after] "=&r"(after)
      : [junk] "r"(junk)
      : "x9", "cc", "memory");
#else
  __asm__ volatile(
      "lea -128(%%rsp), %%rsp\n"  // Step over the red zone.
      "push %%rbp\n"
      "mov %[junk], %%rbp\n"
      ".rept 33\n push %%rbp\n .endr\n"
      "mov $5000000, %%ecx\n"
      "1: imul %%rax, %%rax\n"
      "dec %%ecx\n"
      "jnz 1b\n"
      "mov %%rbp, %%rax\n"
      "add $33*8, %%rsp\n"
      "pop %%rbp\n"
      "lea 128(%%rsp), %%rsp\n"
      : "=&a"(after)
      : [junk] "D"(junk)
      : "rcx", "cc", "memory");
#endif
  return after;
}

int main(void) {
  char* no_access = mmap(NULL, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (no_access == MAP_FAILED) FAIL("mmap: %m");
  uintptr_t cycle[2] = {(uintptr_t)cycle, (uintptr_t)main + 1};  // A frame that is its own caller.
  uintptr_t junk[] = {0,
                      1,
                      0x10000,
                      0xdeadbeefdeadbeef,
                      (uintptr_t)-8,
                      (uintptr_t)no_access + 4096,
                      (uintptr_t)cycle,
                      (uintptr_t)cycle + 3,
                      (uintptr_t)main};
  for (size_t i = 0; thread_seconds() < WORK_SECONDS; i++) {
    uintptr_t value = junk[i % (sizeof junk / sizeof *junk)];
    if (hot_garbage_rbp(value) != value) FAIL("rbp changed");
  }
  say_ok();
}
