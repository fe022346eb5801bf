// Macros for a function whose frame begins with a frame record, at which x29 points.

.macro ENTER
    SIGN_RETURN_ADDRESS
    stp x29, x30, [sp, -16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
.endm

.macro LEAVE
    mov sp, x29
    .cfi_def_cfa_register sp
    ldp x29, x30, [sp], 16
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    CHECK_RETURN_ADDRESS
.endm
