// In place of libc's start-up files, which in Debian 12 would turn BTI off for the program.

#include "../../../runtime/arch/aarch64/branch_protection.inc"

    .globl _start
    .type _start, @function
_start:
    .cfi_startproc
    .cfi_undefined x30
    LANDING_PAD
    mov x29, 0
    mov x5, x0
    ldr x1, [sp]
    add x2, sp, 8
    mov x6, sp
    adrp x0, main
    add x0, x0, :lo12:main
    mov x3, 0
    mov x4, 0
    bl __libc_start_main
    .cfi_endproc
    .size _start, . - _start

    .data
    .balign 8
    .globl __dso_handle
    .hidden __dso_handle
__dso_handle:
    .quad __dso_handle

    .section .note.GNU-stack, "", @progbits
