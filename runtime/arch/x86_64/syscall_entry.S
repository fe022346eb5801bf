// See system_interface.h. A caller of `syscall` may be making a thread, or a child that shares its stack, so no frame of
// ours may be left between it and the kernel.

#include "runtime/arch/asm_macros.inc"

    .weak syscall
    .type syscall, @function
    .hidden profrt_own_syscall
    .p2align 4
syscall:
FUNCTION profrt_own_syscall
    sub $56, %rsp
    .cfi_adjust_cfa_offset 56
    mov %rdi, (%rsp)
    mov %rsi, 8(%rsp)
    mov %rdx, 16(%rsp)
    mov %rcx, 24(%rsp)
    mov %r8, 32(%rsp)
    mov %r9, 40(%rsp)
    call profrt_route_syscall
    mov %rax, %r11
    mov (%rsp), %rdi
    mov 8(%rsp), %rsi
    mov 16(%rsp), %rdx
    mov 24(%rsp), %rcx
    mov 32(%rsp), %r8
    mov 40(%rsp), %r9
    add $56, %rsp
    .cfi_adjust_cfa_offset -56
    xor %eax, %eax
    jmp *%r11
END profrt_own_syscall
    .size syscall, . - syscall

    .hidden profrt_plain_syscall
FUNCTION profrt_plain_syscall
    mov %rdi, %rax
    mov %rsi, %rdi
    mov %rdx, %rsi
    mov %rcx, %rdx
    mov %r8, %r10
    mov %r9, %r8
    mov 8(%rsp), %r9
    syscall
    mov %rax, %rdi
    cmp $-4096, %rax
    ja profrt_set_errno
    ret
END profrt_plain_syscall
