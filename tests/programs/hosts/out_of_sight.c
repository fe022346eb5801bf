// Works equally long in plain sight, with every signal blocked by a raw system call, and in a thread of libc's own.
// Prints the CPU time that it spent in sight and out of it.

#include "tests/hosts/host.h"

#include <semaphore.h>
#include <sys/syscall.h>

static sem_t done;

NOINLINE void in_sight(void) { work(0.3); }

NOINLINE void while_blocked(void) {
  const uint64_t all = UINT64_MAX;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
  work(0.3);
  syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &all, NULL, sizeof all);
}

static void in_thread_of_libc(union sigval semaphore) {
  work(0.3);
  sem_post(semaphore.sival_ptr);
}

int main(void) {
  while_blocked();
  const double start = thread_seconds();
  in_sight();
  const double seen = thread_seconds() - start;
  timer_t timer;
  struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_value.sival_ptr = &done};
  event.sigev_notify_function = in_thread_of_libc;
  CHECK(sem_init(&done, 0, 0) == 0 && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1}}, NULL) == 0 && sem_wait(&done) == 0);
  printf("seen %f\nunseen %f\n", seen, process_seconds() - seen);
}
