// The routines that must see or set the registers themselves.

#include <sys/syscall.h>

.macro FUNCTION name
    .globl \name
    .type \name, @function
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm

    .text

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

// Stores the registers that a call keeps as an arch::CallFrame.
.macro SAVE_CALL_FRAME
    sub $56, %rsp
    .cfi_adjust_cfa_offset 56
    mov %rbx, 8(%rsp)
    mov %rbp, 16(%rsp)
    mov %r12, 24(%rsp)
    mov %r13, 32(%rsp)
    mov %r14, 40(%rsp)
    mov %r15, 48(%rsp)
.endm

// Defines NAME(a, b), which returns TARGET(a, b, the caller's arch::CallFrame).
.macro WITH_CALL_FRAME name, target
FUNCTION \name
    SAVE_CALL_FRAME
    lea 8(%rsp), %rdx
    call \target
    add $56, %rsp
    .cfi_adjust_cfa_offset -56
    ret
END \name
.endm

WITH_CALL_FRAME profrt_backtrace, profrt_backtrace_from

    .section .note.GNU-stack, "", @progbits
