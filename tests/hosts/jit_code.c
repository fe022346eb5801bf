// Calls a loop in an anonymous executable mapping; it has a frame pointer but no unwind tables.
// Right result: the loop returns the right sum.

#include "tests/hosts/host.h"

#ifdef __aarch64__
static const uint32_t code[] = {
    0xa9bf7bfd,  //    stp x29, x30, [sp, -16]!
    0x910003fd,  //    mov x29, sp
    0xd2800001,  //    mov x1, 0
    0x8b000021,  // 1: add x1, x1, x0
    0xf1000400,  //    subs x0, x0, 1
    0x54ffffc1,  //    b.ne 1b
    0xaa0103e0,  //    mov x0, x1
    0xa8c17bfd,  //    ldp x29, x30, [sp], 16
    0xd65f03c0,  //    ret
};
#else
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
#endif

NOINLINE void hot_jit_code(long (*sum_to)(long)) {
  for (long n = 2000000; thread_seconds() < WORK_SECONDS; n++)
    if (sum_to(n) != n * (n + 1) / 2) FAIL("wrong sum for %ld", n);
}

int main(void) {
  void* map = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (map == MAP_FAILED) FAIL("mmap: %m");
  memcpy(map, code, sizeof code);
  __builtin___clear_cache((char*)map, (char*)map + sizeof code);
  if (mprotect(map, 4096, PROT_READ | PROT_EXEC)) FAIL("mprotect: %m");
  hot_jit_code((long (*)(long))map);
  munmap(map, 4096);
  say_ok();
}
