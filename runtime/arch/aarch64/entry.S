// The entries from which a walk starts, which must see their caller's registers untouched.

#include "runtime/arch/asm_macros.inc"

// Defines NAME(a, b), which returns TARGET(a, b, the caller's arch::CallFrame).
.macro WITH_CALL_FRAME name, target
FUNCTION \name
    SIGN_RETURN_ADDRESS
    stp x19, x20, [sp, -96]!
    .cfi_def_cfa_offset 96
    stp x21, x22, [sp, 16]
    stp x23, x24, [sp, 32]
    stp x25, x26, [sp, 48]
    stp x27, x28, [sp, 64]
    stp x29, x30, [sp, 80]
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    add x29, sp, 80
    mov x2, sp
    bl \target
    ldp x29, x30, [sp, 80]
    .cfi_restore x29
    .cfi_restore x30
    add sp, sp, 96
    .cfi_def_cfa_offset 0
    CHECK_RETURN_ADDRESS
    ret
END \name
.endm

WITH_CALL_FRAME profrt_backtrace, profrt_backtrace_from
WITH_CALL_FRAME profrt_heap_alloc, profrt_heap_alloc_from

    .hidden profrt_hook_allocated
WITH_CALL_FRAME profrt_hook_allocated, profrt_hook_allocated_from

    .hidden profrt_wrap_lean_task
WITH_CALL_FRAME profrt_wrap_lean_task, profrt_wrap_lean_task_from
