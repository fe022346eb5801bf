// Blocks every signal and, between bits of work, looks for one with sigtimedwait, a signalfd, ppoll and pselect.
// Right result: it finds none, and no call returns EINTR.

#include "tests/hosts/host.h"

#include <poll.h>
#include <sys/select.h>
#include <sys/signalfd.h>

NOINLINE void hot_event_loop(int descriptor) {
  const sigset_t all = every_signal(), next_to_none = only(SIGUSR1);
  const struct timespec no_time = {0, 0};
  struct signalfd_siginfo info;
  spin(2000);
  CHECK(sigtimedwait(&all, NULL, &no_time) == -1 && errno == EAGAIN);
  CHECK(read(descriptor, &info, sizeof info) == -1 && errno == EAGAIN);
  CHECK(ppoll(&(struct pollfd){descriptor, POLLIN, 0}, 1, &no_time, &next_to_none) == 0);
  CHECK(pselect(0, NULL, NULL, NULL, &no_time, &all) == 0);
  change_mask(SIG_SETMASK, all);
}

int main(void) {
  const sigset_t all = every_signal();
  change_mask(SIG_SETMASK, all);
  const int descriptor = signalfd(-1, &all, SFD_NONBLOCK);
  while (thread_seconds() < WORK_SECONDS) hot_event_loop(descriptor);
  say_ok();
}
