// Three threads alternate CPU bursts with nanosleep, poll, epoll_wait, select and sem_timedwait.
// Right result: every call times out, none returns EINTR.

#include "tests/hosts/host.h"

#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>

NOINLINE void hot_blocking_calls(double seconds) { work(seconds); }

static void block_for_1ms(int which, int epoll, sem_t* never_posted) {
  struct timespec ts = {0, 1000000};
  struct timeval tv = {0, 1000};
  struct epoll_event event;
  switch (which) {
    case 0:
      if (nanosleep(&ts, NULL)) FAIL("nanosleep: %m");
      break;
    case 1:
      if (poll(NULL, 0, 1)) FAIL("poll: %m");
      break;
    case 2:
      if (epoll_wait(epoll, &event, 1, 1)) FAIL("epoll_wait: %m");
      break;
    case 3:
      if (select(0, NULL, NULL, NULL, &tv)) FAIL("select: %m");
      break;
    default:
      clock_gettime(CLOCK_REALTIME, &ts);
      if ((ts.tv_nsec += 1000000) >= 1000000000) ts.tv_sec++, ts.tv_nsec -= 1000000000;
      if (!sem_timedwait(never_posted, &ts) || errno != ETIMEDOUT) FAIL("sem_timedwait: %m");
  }
}

static void* worker(void* unused) {
  sem_t never_posted;
  int epoll = epoll_create1(0);
  if (epoll < 0 || sem_init(&never_posted, 0, 0)) FAIL("setup: %m");
  for (int i = 0; thread_seconds() < WORK_SECONDS / 3; i++) {
    hot_blocking_calls(100e-6 * (1 + i % 7));
    block_for_1ms(i % 5, epoll, &never_posted);
  }
  close(epoll);
  return unused;
}

int main(void) {
  pthread_t thread[2];
  for (int i = 0; i < 2; i++) thread[i] = start_thread(worker, NULL);
  worker(NULL);
  for (int i = 0; i < 2; i++) join_thread(thread[i]);
  say_ok();
}
