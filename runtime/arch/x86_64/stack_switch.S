// See stack_switch.h.

#include <sys/syscall.h>

#include "runtime/arch/asm_macros.inc"

    .hidden profrt_call_on_stack
FUNCTION profrt_call_on_stack
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdx, %rsp
    call *%rsi
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
END profrt_call_on_stack

// The word below a signal frame's ucontext is the address of libc's sigreturn stub.
    .hidden profrt_enter_handler
FUNCTION profrt_enter_handler
    lea -8(%rdx), %rsp
    xor %eax, %eax
    jmp *%rcx
END profrt_enter_handler

// sigreturn restores every register, so all are free here.
    .hidden profrt_enter_handler_with_mask
FUNCTION profrt_enter_handler_with_mask
    lea -8(%rdx), %rsp
    mov %edi, %r12d
    mov %rsi, %r13
    mov %rcx, %r14
    mov %r8, -8(%rsp)
    mov $2, %edi  // SIG_SETMASK
    lea -8(%rsp), %rsi
    xor %edx, %edx
    mov $8, %r10d
    mov $SYS_rt_sigprocmask, %eax
    syscall
    mov %r12d, %edi
    mov %r13, %rsi
    lea 8(%rsp), %rdx
    xor %eax, %eax
    jmp *%r14
END profrt_enter_handler_with_mask
