// Works inside a timer's handler that blocks every signal, and in a thread that is born with every signal blocked.

#include "tests/hosts/host.h"

#include <sys/time.h>

static volatile sig_atomic_t handled;

NOINLINE void hot_masked_handler(double seconds) {
  work(seconds);
  CHECK(is_blocked(SAMPLE_SIGNAL));
  expect_nothing_pending();
}

static void on_alarm(int signal) {
  hot_masked_handler(WORK_SECONDS / 20);
  handled += signal == SIGALRM;
}

static void* worker(void* unused) {
  hot_masked_handler(WORK_SECONDS / 2);
  return unused;
}

int main(void) {
  const sigset_t all = every_signal();
  const struct sigaction action = {.sa_handler = on_alarm, .sa_mask = all};
  CHECK(sigaction(SIGALRM, &action, NULL) == 0);
  for (int round = 1; round <= 10; round++) {
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 100}}, NULL) == 0);
    while (handled < round) spin(100);
    CHECK(!is_blocked(SAMPLE_SIGNAL));
  }
#ifdef __GLIBC__
  pthread_attr_t attributes;
  pthread_t thread;
  CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setsigmask_np(&attributes, &all) == 0);
  CHECK(pthread_create(&thread, &attributes, worker, NULL) == 0);
#else
  change_mask(SIG_BLOCK, all);
  const pthread_t thread = start_thread(worker, NULL);
#endif
  join_thread(thread);
  say_ok();
}
