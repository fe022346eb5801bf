// The places at which stepper.cpp takes over.

    .text

// Calls `function(argument)`. The stepper goes on after the first trap, and lets go when it reaches `stepping_ends`.
    .globl call_stepped, stepping_begins, stepping_ends
call_stepped:
    .cfi_startproc
    stp x29, x30, [sp, -16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x16, x0
    mov x0, x1
stepping_begins:
    brk 0
    blr x16
stepping_ends:
    ldp x29, x30, [sp], 16
    ret
    .cfi_endproc

    .globl enter_stepped_handler
enter_stepped_handler:
    brk 0

    .section .note.GNU-stack, "", @progbits
