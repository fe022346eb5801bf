/* The linker is told to put .far beyond the reach of a call. */

__attribute__((noinline)) static void near_function(void) { __asm__ volatile(""); }

__attribute__((noinline, section(".far"))) static void far_function(void) {
  near_function();
  __asm__ volatile("");
}

void exercise(void) {
  for (int i = 0; i < 200; i++) far_function();
}
