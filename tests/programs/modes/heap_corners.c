// Allocates in the way that argv[1] names.
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include <xmmintrin.h>

static void* volatile block;

static void churn(int blocks) {
  while (blocks-- > 0) free(block = malloc(1000));
}

__attribute__((noinline)) void in_child(void) {
  churn(500);
  _exit(0);
}

static void forks(void) {
  for (int i = 0; i < 200; i++) {
    if (fork() == 0) in_child();
    wait(NULL);
    churn(100);
  }
}

static void frees_all_then_rests(void) {
  static void* volatile blocks[10];
  for (int i = 0; i < 10; i++) blocks[i] = malloc(50 << 20);
  usleep(100000);
  for (int i = 0; i < 10; i++) free(blocks[i]);
  usleep(500000);
  block = malloc(500 << 20);
}

__attribute__((noinline)) void on_fiber(void) { block = malloc(64 << 20); }

// Prints how much of the fiber's stack the allocation took.
static void allocates_on_a_fiber(void) {
  static ucontext_t back, fiber;
  static char stack[1 << 16];
  churn(1);
  memset(stack, 'x', sizeof stack);
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  fiber.uc_link = &back;
  makecontext(&fiber, on_fiber, 0);
  swapcontext(&back, &fiber);
  printf("%zu\n", sizeof stack - strspn(stack, "x"));
}

// Traps on an inexact result, rounds towards zero, and has a flag raised. Returns whether all that is still so.
static int keeps_floating_point_state(void) {
  const unsigned own = (_MM_MASK_MASK & ~_MM_MASK_INEXACT) | _MM_ROUND_TOWARD_ZERO | _MM_EXCEPT_DIV_ZERO;
  _mm_setcsr(own);
  churn(20000);
  return _mm_getcsr() == own;
}

static int refuses_a_size_that_overflows(void) {
  volatile size_t count = SIZE_MAX / 2 + 2;
  return (block = reallocarray(NULL, count, 2)) == NULL && errno == ENOMEM;
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  if (strcmp(argv[1], "forks") == 0) forks();
  if (strcmp(argv[1], "rests") == 0) frees_all_then_rests();
  if (strcmp(argv[1], "fiber") == 0) allocates_on_a_fiber();
  if (strcmp(argv[1], "floats") == 0) return !keeps_floating_point_state();
  if (strcmp(argv[1], "overflow") == 0) return !refuses_a_size_that_overflows();
  return 0;
}
