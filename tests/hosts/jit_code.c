// Calls a loop in an anonymous executable mapping; it has an rbp frame but no unwind tables.
// Right result: the loop returns the right sum.

#include "tests/hosts/host.h"

static const unsigned char code[] = {
    0x55,              //    push %rbp
    0x48, 0x89, 0xe5,  //    mov %rsp, %rbp
    0x31, 0xc0,        //    xor %eax, %eax
    0x48, 0x01, 0xf8,  // 1: add %rdi, %rax
    0x48, 0xff, 0xcf,  //    dec %rdi
    0x75, 0xf8,        //    jnz 1b
    0x5d,              //    pop %rbp
    0xc3,              //    ret
};

NOINLINE void hot_jit_code(long (*sum_to)(long)) {
  for (long n = 2000000; thread_seconds() < WORK_SECONDS; n++)
    if (sum_to(n) != n * (n + 1) / 2) FAIL("wrong sum for %ld", n);
}

int main(void) {
  void* map = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (map == MAP_FAILED) FAIL("mmap: %m");
  memcpy(map, code, sizeof code);
  if (mprotect(map, 4096, PROT_READ | PROT_EXEC)) FAIL("mprotect: %m");
  hot_jit_code((long (*)(long))map);
  munmap(map, 4096);
  say_ok();
}
