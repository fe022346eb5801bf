// Blocks the samples' signal, sends it, works while it is pending, and takes it with sigwaitinfo, a signalfd or
// sigsuspend. Right result: it arrives once each time, from its sender, and never before it is asked for.

#include "tests/hosts/host.h"

#include <sys/signalfd.h>

static volatile sig_atomic_t handled;

static void on_signal(int signal) { handled += signal == SAMPLE_SIGNAL; }

NOINLINE void hot_wait_for_sample_signal(void) { work(WORK_SECONDS / 48); }

static void send_and_work(int round) {
  hot_wait_for_sample_signal();
  expect_nothing_pending();
  CHECK((round % 2 ? raise(SAMPLE_SIGNAL) : kill(getpid(), SAMPLE_SIGNAL)) == 0);
  hot_wait_for_sample_signal();
  sigset_t pending;
  CHECK(sigpending(&pending) == 0 && sigismember(&pending, SAMPLE_SIGNAL));
}

int main(void) {
  const sigset_t awaited = only(SAMPLE_SIGNAL), other = only(SIGUSR1);
  change_mask(SIG_BLOCK, awaited);
  const int descriptor = signalfd(-1, &awaited, SFD_NONBLOCK);
  for (int round = 0; round < 8; round++) {
    siginfo_t info;
    send_and_work(round);
    CHECK(sigwaitinfo(&awaited, &info) == SAMPLE_SIGNAL && info.si_pid == getpid());

    struct signalfd_siginfo infos[2];
    send_and_work(round);
    CHECK(read(descriptor, infos, sizeof infos) == sizeof *infos && infos->ssi_pid == (uint32_t)getpid());
  }
  handle(SAMPLE_SIGNAL, on_signal, 0);
  for (int round = 0; round < 8; round++) {
    send_and_work(round);
    CHECK(handled == round && sigsuspend(&other) == -1 && errno == EINTR && handled == round + 1);
    CHECK(is_blocked(SAMPLE_SIGNAL) && !is_blocked(SIGUSR1));
  }
  say_ok();
}
