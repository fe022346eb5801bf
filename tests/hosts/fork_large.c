// Forks with 3 GiB mapped in small pages. The kernel starts a fork again if a signal is pending, so one that takes
// longer than a sampling period might never end.

#include "tests/hosts/host.h"

enum { FORKS = 4 };
static const size_t size = (size_t)3 << 30;

NOINLINE void hot_fork_large(void) {
  char* memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(memory != MAP_FAILED);
  madvise(memory, size, MADV_NOHUGEPAGE);
  // Reading maps the one page of zeros everywhere: fork has as many entries to copy, and they take no memory.
  memory[0] = 1;
  for (size_t i = PAGE; i < size; i += PAGE) CHECK(((volatile char*)memory)[i] == 0);
  for (int i = 0; i < FORKS; i++) {
    const pid_t child = fork();
    if (child == 0) _exit(memory[0] != 1);
    expect_success(child);
  }
}

int main(void) {
  hot_fork_large();
  say_ok();
}
