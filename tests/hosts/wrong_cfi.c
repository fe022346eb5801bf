// Loops under unwind tables that lie: about the frame's size, its base register, and where the return address is.

#include "tests/hosts/host.h"

// ARGUMENT is the register of `junk`, and ARGUMENT_PLUS the DWARF operation that adds to it.
#ifdef __aarch64__
#define LOOP "mov x9, 0x100000\n1: subs x9, x9, 1\nb.ne 1b\nret"
#define ARGUMENT "x0"
#define ARGUMENT_PLUS "0x70"
#define RETURN_ADDRESS "x30"
#else
#define LOOP "mov $1000000, %ecx\n1: imul %rax, %rax\ndec %ecx\njnz 1b\nret"
#define ARGUMENT "%rdi"
#define ARGUMENT_PLUS "0x75"
#define RETURN_ADDRESS "%rip"
#endif

#define LOOP_UNDER(name, lies)                                                             \
  void name(uintptr_t junk);                                                               \
  __asm__(".text\n.type " #name ", @function\n" #name ":\n.cfi_startproc\n" lies "\n" LOOP \
          "\n.cfi_endproc\n"                                                               \
          ".size " #name ", . - " #name)

LOOP_UNDER(hot_wrong_cfi_huge_frame, ".cfi_def_cfa_offset 0x7ffffff0");
LOOP_UNDER(hot_wrong_cfi_odd_frame, ".cfi_def_cfa_offset 27");
LOOP_UNDER(hot_wrong_cfi_empty_frame, ".cfi_def_cfa_offset 0");
LOOP_UNDER(hot_wrong_cfi_junk_base, ".cfi_def_cfa " ARGUMENT ", 8");
LOOP_UNDER(hot_wrong_cfi_junk_return, ".cfi_register " RETURN_ADDRESS ", " ARGUMENT);
LOOP_UNDER(hot_wrong_cfi_own_caller, ".cfi_def_cfa_offset 0\n.cfi_same_value " RETURN_ADDRESS);
LOOP_UNDER(hot_wrong_cfi_far_slot, ".cfi_offset " RETURN_ADDRESS ", -0x10000000");
LOOP_UNDER(hot_wrong_cfi_false_signal_frame, ".cfi_signal_frame\n.cfi_def_cfa_offset 64");
// DW_CFA_def_cfa_expression, with: DW_OP_bregN 0, DW_OP_deref; DW_OP_skip -3; DW_OP_lit1, DW_OP_lit0, DW_OP_div.
LOOP_UNDER(hot_wrong_cfi_junk_pointer, ".cfi_escape 0x0f, 3, " ARGUMENT_PLUS ", 0, 0x06");
LOOP_UNDER(hot_wrong_cfi_endless_expression, ".cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff");
LOOP_UNDER(hot_wrong_cfi_division_by_zero, ".cfi_escape 0x0f, 3, 0x31, 0x30, 0x1b");
// DW_CFA_restore_state with nothing remembered.
LOOP_UNDER(hot_wrong_cfi_no_state, ".cfi_escape 0x0b");

int main(void) {
  void (*const loops[])(uintptr_t) = {
      hot_wrong_cfi_huge_frame, hot_wrong_cfi_odd_frame,          hot_wrong_cfi_empty_frame,
      hot_wrong_cfi_junk_base,  hot_wrong_cfi_junk_return,        hot_wrong_cfi_own_caller,
      hot_wrong_cfi_far_slot,   hot_wrong_cfi_false_signal_frame, hot_wrong_cfi_junk_pointer,
      hot_wrong_cfi_no_state,   hot_wrong_cfi_endless_expression, hot_wrong_cfi_division_by_zero};
  const uintptr_t junk[] = {0, 0xdeadbeefdeadbeef, (uintptr_t)guarded_memory(PAGE) - 64, (uintptr_t)main,
                            (uintptr_t)junk};
  for (size_t i = 0; thread_seconds() < WORK_SECONDS; i++) loops[i % COUNT(loops)](junk[i % COUNT(junk)]);
  say_ok();
}
