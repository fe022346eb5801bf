// Forks 1000 children, one at a time, that each work for 2 ms and _exit. Prints the CPU seconds of that work.

#include "tests/hosts/host.h"

static double* spent;

__attribute__((noinline, noreturn)) void in_child(void) {
  const double start = thread_seconds();
  work(2e-3);
  *spent += thread_seconds() - start;
  _exit(0);
}

int main(void) {
  spent = mmap(NULL, sizeof *spent, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(spent != MAP_FAILED);
  for (int i = 0; i < 1000; i++) {
    const pid_t child = fork();
    if (child == 0) in_child();
    expect_success(child);
  }
  printf("%f\n", *spent);
}
