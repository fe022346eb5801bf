// A library with one example of each kind of aarch64 code that has to be read to be named.

.macro function name
  .globl \name
  .protected \name
  .type \name, %function
\name:
.endm

.macro end name
  .size \name, . - \name
.endm

// A function that stripping leaves with unwind data and no name.
.macro unnamed name
  .p2align 4
\name:
  .cfi_startproc
  add x0, x0, #1
  ret
  .cfi_endproc
.endm

  .arch armv8.5-a+sve
  .text

function calls_out
  bl getenv
  bl strtol
  bl far_away
  tbz w0, #3, calls_out
  ldr x1, 1f
  ptrue p0.b
  ret
1:
  .word 0xd503201f, 0x12345678
end calls_out

function only_jumps
  bti c
  b behind_jump
end only_jumps

// The second page is loaded before a branch, and its register is used for the first in between.
  .globl chosen
  .type chosen, %gnu_indirect_function
chosen:
  adrp x1, second_choice
  cbz x0, 1f
  adrp x1, first_choice
  add x0, x1, :lo12:first_choice
  ret
1:
  add x0, x1, :lo12:second_choice
  ret
end chosen

function counts
  ldaddal w1, w0, [x2]
after_lse:
  ldaddal x1, x0, [x2]
after_wide_lse:
  swp w1, w0, [x2]
after_swap:
  ldaxr w0, [x2]
in_loop:
  sub w1, w0, #1
  stlxr w3, w1, [x2]
  cbnz w3, after_swap
after_loop:
  bl __aarch64_ldadd4_relax
after_helper:
  bl only_jumps
after_call:
  ret
end counts

function __aarch64_ldadd4_relax
  ret
end __aarch64_ldadd4_relax

// It makes this a library of Lean's.
function lean_inc_heartbeat
  ret
end lean_inc_heartbeat

unnamed behind_jump
unnamed first_choice
  .p2align 12
unnamed second_choice

// As the vDSO has it.
  nop
  .globl __kernel_rt_sigreturn
__kernel_rt_sigreturn:
  mov x8, #139
  svc #0
end __kernel_rt_sigreturn

  .p2align 6
bare_code:
  sub x0, x0, #1
  ret

  .section .far, "ax"
function far_away
  ret
end far_away
