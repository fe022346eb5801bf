// The processor traps after each instruction, starting with the one after the popf that sets the flag.

#define TRAP_FLAG 0x100

    .text

    .globl call_with_trap_flag
call_with_trap_flag:
    .cfi_startproc
    sub $8, %rsp
    .cfi_def_cfa_offset 16
    pushf
    orq $TRAP_FLAG, (%rsp)
    popf
    xchg %rdi, %rsi
    call *%rsi
    pushf
    andq $~TRAP_FLAG, (%rsp)
    popf
    add $8, %rsp
    ret
    .cfi_endproc

// The kernel clears the flag for a signal's handler.
    .globl enter_with_trap_flag
enter_with_trap_flag:
    pushf
    orq $TRAP_FLAG, (%rsp)
    popf
    jmp *stepped_handler(%rip)

    .section .note.GNU-stack, "", @progbits
