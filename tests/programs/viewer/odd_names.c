// A function, a thread and a region whose name holds markup, a separator, a quote, an escape and a byte that is not
// UTF-8.

#include <profrt.h>
#include <sys/prctl.h>
#include <time.h>

#define ODD_NAME "<script>;'\033\377"

static volatile unsigned long sink;

__attribute__((used, noinline)) static void spin(void) {
  while (clock() < CLOCKS_PER_SEC / 3) {
    for (unsigned long i = 0; i < 5000000; ++i) sink += i;
  }
}

// Only assembly can give a function this name.
__asm__(".text\n.type \"" ODD_NAME "\", @function\n\"" ODD_NAME
        "\":\n"
        "odd_function:\n.cfi_startproc\n"
        "push %rax\n.cfi_adjust_cfa_offset 8\n"
        "call spin\n"
        "pop %rax\n.cfi_adjust_cfa_offset -8\n"
        "ret\n.cfi_endproc\n"
        ".size \"" ODD_NAME "\", . - odd_function\n");
void odd_function(void);

int main(void) {
  prctl(PR_SET_NAME, ODD_NAME);
  profrt_region_begin(ODD_NAME);
  odd_function();
  profrt_region_end();
}
