// Functions of one number that begin in each way that a detour has to deal with.

    .text
    .globl entries_begin, entries_end, entry_room

.macro ENTRY name
    .balign 16, 0xcc
    .globl entry_\name
entry_\name:
.endm

entries_begin:

ENTRY plain
    push %rbx
    lea 1(%rdi), %rax
    pop %rbx
    ret

ENTRY reads_data
    mov forty(%rip), %rax
    add %rdi, %rax
    ret

ENTRY branches
    test %rdi, %rdi
    jz 1f
    mov $7, %eax
    ret
1:  mov $9, %eax
    ret

ENTRY calls
    push %rbx
    call entry_reads_data
    pop %rbx
    inc %rax
    ret

ENTRY is_only_a_jump
    jmp entry_branches

ENTRY loops_to_entry
    dec %rdi
    cmp $3, %rdi
    jg entry_loops_to_entry
    mov %rdi, %rax
    ret

ENTRY loops_into_entry
    xor %eax, %eax
1:  add %rdi, %rax
    dec %rdi
    jg 1b
    ret

ENTRY has_no_padding
    mov %edi, %eax
    ret
    mov $1, %eax
    ret

ENTRY calls_by_pointer
    push %rbx
    call *%rdi
    pop %rbx
    ret

    .balign 16, 0xcc
entries_end:

forty:
    .quad 40
    .balign 16
entry_room:
    .skip 4096

    .section .note.GNU-stack, "", @progbits
