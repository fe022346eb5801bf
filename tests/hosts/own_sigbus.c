// Raises real bus errors and sends SIGBUS, with that signal handled, left alone, blocked and ignored.
// Right result: the handler gets the address or the sender, a blocked one waits, and a fault with no handler is fatal.

#include "tests/hosts/bus_error.h"

#include <setjmp.h>
#include <sys/prctl.h>

static sigjmp_buf recovery;
static volatile siginfo_t last;
static stack_t alternate;

NOINLINE void hot_own_sigbus(void) { work(WORK_SECONDS / 12); }

static void on_sigbus(int signal, siginfo_t* info, void* context) {
  CHECK(context != NULL && is_blocked(signal) && is_blocked(SIGUSR1) && !is_blocked(SIGUSR2));
  CHECK(lies_on(alternate, &signal));
  last = *info;
  hot_own_sigbus();
  if (info->si_code > 0) siglongjmp(recovery, 1);
}

static void handle_sigbus(int flags) {
  const struct sigaction action = {
      .sa_sigaction = on_sigbus, .sa_mask = only(SIGUSR1), .sa_flags = SA_SIGINFO | SA_ONSTACK | flags};
  CHECK(sigaction(SIGBUS, &action, NULL) == 0);
}

static void recover_from_fault(volatile char* page) {
  if (sigsetjmp(recovery, 1) == 0) FAIL("read %d", page[5]);
  CHECK(last.si_code == BUS_ADRERR && last.si_addr == page + 5);
}

static void expect_fatal(volatile char* page) {
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_DUMPABLE, 0);
    hot_own_sigbus();
    _exit(page != NULL ? *page : raise(SIGBUS));
  }
  expect_death_by(SIGBUS, child);
}

int main(void) {
  volatile char* const page = page_past_the_end();
  alternate = use_alternate_stack(64 << 10, 0);
  expect_fatal(page);
  expect_fatal(NULL);

  handle_sigbus(0);
  recover_from_fault(page);
  CHECK(raise(SIGBUS) == 0 && last.si_code == SI_TKILL && last.si_pid == getpid());

  change_mask(SIG_BLOCK, only(SIGBUS));
  expect_fatal(page);
  CHECK(sigqueue(getpid(), SIGBUS, (union sigval){.sival_int = 42}) == 0);
  hot_own_sigbus();
  free(strdup("for the heap profiler"));
  CHECK(last.si_code == SI_TKILL);
  change_mask(SIG_UNBLOCK, only(SIGBUS));
  CHECK(last.si_code == SI_QUEUE && last.si_pid == getpid() && last.si_int == 42);

  handle_sigbus(SA_RESETHAND);
  recover_from_fault(page);
  expect_fatal(page);

  CHECK(signal(SIGBUS, SIG_IGN) == SIG_DFL && raise(SIGBUS) == 0);
  hot_own_sigbus();
  expect_fatal(page);
  CHECK(signal(SIGBUS, SIG_DFL) == SIG_IGN);
  say_ok();
}
