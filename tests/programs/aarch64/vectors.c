/* Frames that hold SVE vectors, whose size depends on the processor. */
#include <arm_sve.h>

__attribute__((noinline)) void touch(void* address) { __asm__ volatile("" : : "r"(address) : "memory"); }

__attribute__((noinline)) svint32_t twice(svint32_t numbers) {
  svint32_t kept = numbers;
  touch(&kept);
  return svadd_x(svptrue_b32(), kept, numbers);
}

void exercise(void) {
  svint32_t numbers = svindex_s32(0, 1);
  for (int i = 0; i < 10; i++) {
    numbers = twice(numbers);
    touch(&numbers);
  }
}
