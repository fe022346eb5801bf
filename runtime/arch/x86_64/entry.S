// The entries from which a walk starts, which must see their caller's registers untouched.

#include "runtime/arch/asm_macros.inc"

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
WITH_CALL_FRAME profrt_heap_alloc, profrt_heap_alloc_from

    .hidden profrt_hook_allocated
WITH_CALL_FRAME profrt_hook_allocated, profrt_hook_allocated_from

    .hidden profrt_wrap_lean_task
WITH_CALL_FRAME profrt_wrap_lean_task, profrt_wrap_lean_task_from
