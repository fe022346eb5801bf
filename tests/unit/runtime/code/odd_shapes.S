// Shapes of frame that only hand-written code has: see shapes.h.

.macro SHAPE name
    .globl \name
    .type \name, @function
    .p2align 4
\name:
.endm

.macro CALL_NEXT
    xchg %rdi, %rsi
    call *%rsi
.endm

    .text

// As the loader's resolver does.
SHAPE cfa_in_rbx
    .cfi_startproc
    push %rbx
    .cfi_def_cfa_offset 16
    .cfi_offset %rbx, -16
    mov %rsp, %rbx
    .cfi_def_cfa_register %rbx
    sub %rdx, %rsp
    and $-64, %rsp
    CALL_NEXT
    mov %rbx, %rsp
    .cfi_def_cfa_register %rsp
    pop %rbx
    .cfi_def_cfa_offset 8
    .cfi_restore %rbx
    ret
    .cfi_endproc

// As cryptographic code does: the old stack pointer is in a scratch register, then in the new frame.
SHAPE cfa_in_r11
    .cfi_startproc
    mov %rsp, %r11
    .cfi_def_cfa_register %r11
    sub %rdx, %rsp
    sub $32, %rsp
    and $-32, %rsp
    mov %r11, 16(%rsp)
    .cfi_escape 0x0f, 5, 0x77, 16, 0x06, 0x23, 8  // CFA = *(rsp + 16) + 8
    CALL_NEXT
    mov 16(%rsp), %r11
    .cfi_def_cfa %r11, 8
    mov %r11, %rsp
    .cfi_def_cfa_register %rsp
    ret
    .cfi_endproc

SHAPE cfa_by_expression
    .cfi_startproc
    push %r12
    .cfi_def_cfa_offset 16
    .cfi_offset %r12, -16
    lea 1(%rdx), %r12
    mov %r12, %rax
    shl $4, %rax
    sub %rax, %rsp
    .cfi_escape 0x0f, 8, 0x77, 16, 0x7c, 0, 0x40, 0x1e, 0x22, 0x96  // CFA = rsp + 16 + r12 * 16
    CALL_NEXT
    mov %r12, %rax
    shl $4, %rax
    add %rax, %rsp
    .cfi_def_cfa %rsp, 16
    pop %r12
    .cfi_def_cfa_offset 8
    .cfi_restore %r12
    ret
    .cfi_endproc

// Keeps its return address scrambled, and its caller's rbp at a place that takes a branch to compute.
SHAPE return_address_by_expression
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    // rbp is at: CFA; lit1; bra +1; neg; lit16; minus
    .cfi_escape 0x10, 6, 7, 0x31, 0x28, 1, 0, 0x1f, 0x40, 0x1c
    mov %rdx, %rbp
    notq 8(%rsp)
    .cfi_escape 0x16, 16, 4, 0x38, 0x1c, 0x06, 0x20  // rip = ~*(CFA - 8)
    CALL_NEXT
    notq 8(%rsp)
    .cfi_offset %rip, -8
    pop %rbp
    .cfi_def_cfa_offset 8
    .cfi_restore %rbp
    ret
    .cfi_endproc

// Deeper than our decoder has room for. Its size is computed, so that no guess finds its caller.
SHAPE deeply_remembered_state
    .cfi_startproc
    push %rbx
    .cfi_def_cfa_offset 16
    .cfi_offset %rbx, -16
    .rept 6
    .cfi_remember_state
    .endr
    lea 1(%rdx), %rbx
    shl $4, %rbx
    sub %rbx, %rsp
    .cfi_escape 0x0f, 5, 0x77, 16, 0x73, 0, 0x22  // CFA = rsp + 16 + rbx
    CALL_NEXT
    add %rbx, %rsp
    .rept 6
    .cfi_restore_state
    .endr
    pop %rbx
    .cfi_def_cfa_offset 8
    .cfi_restore %rbx
    ret
    .cfi_endproc

SHAPE return_address_in_register
    .cfi_startproc
    push %r13
    .cfi_def_cfa_offset 16
    .cfi_offset %r13, -16
    mov 8(%rsp), %r13
    .cfi_register %rip, %r13
    movq $0, 8(%rsp)
    sub $16, %rsp
    .cfi_def_cfa_offset 32
    CALL_NEXT
    add $16, %rsp
    .cfi_def_cfa_offset 16
    mov %r13, 8(%rsp)
    .cfi_offset %rip, -8
    pop %r13
    .cfi_def_cfa_offset 8
    .cfi_restore %r13
    ret
    .cfi_endproc

SHAPE clobbers_rbp
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rdx, %rbp
    CALL_NEXT
    pop %rbp
    .cfi_def_cfa_offset 8
    .cfi_restore %rbp
    ret
    .cfi_endproc

// A coroutine's entry. What follows its last call is the next function.
SHAPE never_returns
    .cfi_startproc
    push %rbx
    .cfi_def_cfa_offset 16
    CALL_NEXT
    .cfi_endproc

// As GMP's does: no unwind information, pushes in the middle, and rbp as a scratch register.
SHAPE bare_pushes
    push %rbx
    push %rbp
    mov %rdx, %rbp
    push %r12
    sub $32, %rsp
    CALL_NEXT
    add $32, %rsp
    pop %r12
    pop %rbp
    pop %rbx
    ret

SHAPE bare_frame_pointer
    push %rbp
    mov %rsp, %rbp
    sub %rdx, %rsp
    and $-16, %rsp
    CALL_NEXT
    leave
    ret

    .section .note.GNU-stack, "", @progbits
