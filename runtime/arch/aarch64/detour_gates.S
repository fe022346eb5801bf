// Calls a hook for a caller that may keep values in any register but x16 and x17. The gate of a detour puts the hook's
// address in x16 and jumps here.

#include "runtime/arch/aarch64/frame_record.inc"
#include "runtime/arch/asm_macros.inc"

.macro FOR_KEPT_REGISTERS move, move_vectors
    \move x1, x2, [sp, 16]
    \move x3, x4, [sp, 32]
    \move x5, x6, [sp, 48]
    \move x7, x8, [sp, 64]
    \move x9, x10, [sp, 80]
    \move x11, x12, [sp, 96]
    \move x13, x14, [sp, 112]
    \move x15, x18, [sp, 128]
.irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    \move_vectors q\number, [sp, 144 + 16 * \number]
.endr
.endm

.macro CALL_KEEPING name, keeps_result
    .hidden \name
FUNCTION \name
    ENTER
    sub sp, sp, 144 + 16 * 32
    str x0, [sp]
    FOR_KEPT_REGISTERS stp, str
    blr x16
    FOR_KEPT_REGISTERS ldp, ldr
.if \keeps_result
    ldr x0, [sp]
.endif
    LEAVE
    ret
END \name
.endm

CALL_KEEPING profrt_call_keeping_all, 1
CALL_KEEPING profrt_call_keeping_all_but_result, 0
