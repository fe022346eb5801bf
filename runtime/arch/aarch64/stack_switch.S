// See stack_switch.h.

#include <sys/syscall.h>

#include "runtime/arch/aarch64/frame_record.inc"
#include "runtime/arch/asm_macros.inc"

    .hidden profrt_call_on_stack
FUNCTION profrt_call_on_stack
    ENTER
    mov sp, x2
    blr x1
    LEAVE
    ret
END profrt_call_on_stack

#define SIGINFO_SIZE 128
// In a ucontext_t, the interrupted x29 and x30, which are as good as a frame record.
#define SAVED_RECORD 416

// sigreturn restores every register, so all are free here. A landing pad accepts a jump through x16.
.macro TAKE_SIGNAL_FRAME
    LANDING_PAD
    add x29, x2, SAVED_RECORD
    adr x30, profrt_return_from_signal
    mov x16, x3
    sub sp, x2, SIGINFO_SIZE
.endm

    .hidden profrt_enter_handler
FUNCTION profrt_enter_handler
    TAKE_SIGNAL_FRAME
    br x16
END profrt_enter_handler

    .hidden profrt_enter_handler_with_mask
FUNCTION profrt_enter_handler_with_mask
    TAKE_SIGNAL_FRAME
    mov x19, x0
    mov x20, x1
    mov x21, x2
    str x4, [sp, -16]!
    .cfi_def_cfa_offset 16
    mov x0, 2  // SIG_SETMASK
    mov x1, sp
    mov x2, 0
    mov x3, 8
    mov x8, SYS_rt_sigprocmask
    svc 0
    add sp, sp, 16
    .cfi_def_cfa_offset 0
    mov x0, x19
    mov x1, x20
    mov x2, x21
    br x16
END profrt_enter_handler_with_mask

// Unwinders and debuggers know a signal frame by these two instructions, where no unwind table covers the one before.
    nop
    .type profrt_return_from_signal, @function
profrt_return_from_signal:
    mov x8, SYS_rt_sigreturn
    svc 0
    .size profrt_return_from_signal, . - profrt_return_from_signal
