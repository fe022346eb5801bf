// See system_interface.h. A caller of `syscall` may be making a thread, or a child that shares its stack, so no frame of
// ours may be left between it and the kernel.
//
// unwind/aarch64/lost_registers.cpp reads what this leaves below the stack pointer.

#include "runtime/arch/aarch64/frame_record.inc"
#include "runtime/arch/asm_macros.inc"

    .weak syscall
    .type syscall, @function
    .hidden profrt_own_syscall
    .p2align 4
syscall:
FUNCTION profrt_own_syscall
    ENTER
    stp x1, x2, [sp, -16]!
    stp x3, x4, [sp, -16]!
    stp x5, x6, [sp, -16]!
    stp x0, x7, [sp, -16]!
    bl profrt_route_syscall
    mov x16, x0
    ldp x0, x7, [sp]
    ldp x5, x6, [sp, 16]
    ldp x3, x4, [sp, 32]
    ldp x1, x2, [sp, 48]
    LEAVE
    br x16
END profrt_own_syscall
    .size syscall, . - syscall

    .hidden profrt_plain_syscall
FUNCTION profrt_plain_syscall
    LANDING_PAD
    mov w8, w0
    mov x0, x1
    mov x1, x2
    mov x2, x3
    mov x3, x4
    mov x4, x5
    mov x5, x6
    svc 0
    cmn x0, 4095
    b.cs 1f
    ret
1:  b profrt_set_errno
END profrt_plain_syscall
