/* With --gc-sections the DWARF of `discarded` stays, at address 0, and reaches over `kept`. */

volatile int sink;

static inline __attribute__((always_inline)) void filler(void) { __asm__ volatile(".skip 20000, 0x90"); }

__attribute__((noinline)) void kept(void) { sink = 1; }

void discarded(void) { filler(); }

int main(void) {
  kept();
  return 0;
}
