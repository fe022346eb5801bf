// Calls a hook for a caller that may keep values in any register, and need not have aligned its stack. The gate of a
// detour pushes the hook's address and jumps here.

#include "runtime/arch/asm_macros.inc"

.macro CALL_KEEPING name, keeps_result
    .hidden \name
FUNCTION \name
    .cfi_def_cfa_offset 16
    push %rbp
    .cfi_def_cfa_offset 24
    .cfi_offset %rbp, -24
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
.irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push %\register
.endr
    sub $256, %rsp
    and $-16, %rsp
.irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps %xmm\number, 16 * \number(%rsp)
.endr

    call *8(%rbp)

.irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps 16 * \number(%rsp), %xmm\number
.endr
    lea -72(%rbp), %rsp
.irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx
    pop %\register
.endr
.if \keeps_result
    pop %rax
.endif
    leave
    .cfi_def_cfa %rsp, 16
    .cfi_restore %rbp
    add $8, %rsp
    .cfi_def_cfa_offset 8
    ret
END \name
.endm

CALL_KEEPING profrt_call_keeping_all, 1
CALL_KEEPING profrt_call_keeping_all_but_result, 0
