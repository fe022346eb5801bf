// Works in each kind of thread that libc starts for a SIGEV_THREAD notification.

#include "tests/hosts/host.h"

#include <aio.h>
#include <fcntl.h>
#include <mqueue.h>
#include <semaphore.h>

#define NOTIFIED(name)                            \
  NOINLINE static void name(union sigval value) { \
    work(0.1);                                    \
    sem_post(value.sival_ptr);                    \
  }
NOTIFIED(by_timer)
NOTIFIED(by_queue)
NOTIFIED(by_read)
NOTIFIED(by_list)

static sem_t done;

static struct sigevent calling(void (*function)(union sigval)) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_value.sival_ptr = &done};
  event.sigev_notify_function = function;
  return event;
}

int main(void) {
  CHECK(sem_init(&done, 0, 0) == 0);
  timer_t timer;
  struct sigevent event = calling(by_timer);
  CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 && event.sigev_notify_function == by_timer);
  CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1}}, NULL) == 0 && sem_wait(&done) == 0);

  char name[32];
  snprintf(name, sizeof name, "/profrt-test-%d", getpid());
  const mqd_t queue = mq_open(name, O_RDWR | O_CREAT | O_EXCL, 0600, NULL);
  event = calling(by_queue);
  CHECK(queue != (mqd_t)-1 && mq_unlink(name) == 0 && mq_notify(queue, &event) == 0);
  CHECK(mq_send(queue, "", 0, 0) == 0 && sem_wait(&done) == 0);

  struct aiocb request = {.aio_fildes = open("/dev/zero", O_RDONLY), .aio_buf = name, .aio_nbytes = 1};
  request.aio_sigevent = calling(by_read);
  CHECK(aio_read(&request) == 0 && sem_wait(&done) == 0 && aio_return(&request) == 1);

  request.aio_sigevent.sigev_notify = SIGEV_NONE;
  request.aio_lio_opcode = LIO_READ;
  event = calling(by_list);
  CHECK(lio_listio(LIO_NOWAIT, (struct aiocb*[]){&request}, 1, &event) == 0 && sem_wait(&done) == 0);
  say_ok();
}
