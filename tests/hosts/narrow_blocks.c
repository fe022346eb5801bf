// Blocks signals that can carry samples one at a time, and has the blocks undone by sigreturn and siglongjmp.
// Right result: the mask is as the kernel would have it, and a signal that every thread blocks interrupts none.

#include "tests/hosts/host.h"

#include <poll.h>
#include <setjmp.h>

static int channel[2];

static void block_in_handler(int signal) {
  CHECK(signal == SIGUSR1);
  change_mask(SIG_BLOCK, only(SAMPLE_SIGNAL));
}

static void* wait_for_input(void* unused) {
  CHECK(poll(&(struct pollfd){channel[0], POLLIN, 0}, 1, -1) == 1);
  return unused;
}

NOINLINE void hot_narrow_blocks(void) { work(WORK_SECONDS / 3); }

int main(void) {
  handle(SIGUSR1, block_in_handler, 0);
  CHECK(raise(SIGUSR1) == 0 && !is_blocked(SAMPLE_SIGNAL));
  hot_narrow_blocks();

  sigjmp_buf place;
  if (sigsetjmp(place, 1) == 0) {
    change_mask(SIG_BLOCK, only(NEXT_SAMPLE_SIGNAL));
    siglongjmp(place, 1);
  }
  CHECK(!is_blocked(NEXT_SAMPLE_SIGNAL));
  hot_narrow_blocks();

  const sigset_t awaited = only(SIGPWR);
  change_mask(SIG_BLOCK, awaited);
  CHECK(pipe(channel) == 0);
  const pthread_t waiter = start_thread(wait_for_input, NULL);
  usleep(5000);
  CHECK(kill(getpid(), SIGPWR) == 0);
  hot_narrow_blocks();
  CHECK(sigwaitinfo(&awaited, NULL) == SIGPWR && write(channel[1], "x", 1) == 1);
  join_thread(waiter);
  expect_nothing_pending();
  say_ok();
}
