// Switches among 64 makecontext fibers on 16 KiB mmap'd stacks with a guard page at each end.
// Right result: every fiber keeps its state and runs once a round.

#include "tests/hosts/host.h"

#include <ucontext.h>

enum { FIBERS = 64, STACK = 16 << 10 };
static ucontext_t scheduler, fiber[FIBERS];
static long rounds, turns[FIBERS];
static int stop;

NOINLINE void hot_fibers(int id) {
  for (volatile long mine = 0; !stop; mine++) {
    spin(2000);
    turns[id] = mine + 1;
    swapcontext(&fiber[id], &scheduler);
  }
}

static void create(int id) {
  char* map = mmap(NULL, STACK + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (map == MAP_FAILED || mprotect(map + PAGE, STACK, PROT_READ | PROT_WRITE)) FAIL("mmap: %m");
  getcontext(&fiber[id]);
  fiber[id].uc_stack = (stack_t){.ss_sp = map + PAGE, .ss_size = STACK};
  fiber[id].uc_link = &scheduler;
  makecontext(&fiber[id], (void (*)(void))hot_fibers, 1, id);
}

static void resume(int id) {
  if (swapcontext(&scheduler, &fiber[id])) FAIL("swapcontext: %m");
  if (turns[id] != rounds) FAIL("fiber %d had %ld turns in %ld rounds", id, turns[id], rounds);
}

int main(void) {
  for (int id = 0; id < FIBERS; id++) create(id);
  while (!stop) {
    stop = thread_seconds() >= WORK_SECONDS;
    rounds += !stop;
    for (int id = 0; id < FIBERS; id++) resume(id);
  }
  say_ok();
}
