// Threads end by deferred cancellation, by asynchronous cancellation and by pthread_exit.
// Right result: each one's cleanup handler and key destructor run once, and it gives the right result.

#include "tests/hosts/host.h"

#include <semaphore.h>

enum Ending { DEFERRED, ASYNCHRONOUS, EXIT, ENDINGS };

static pthread_key_t key;
static sem_t has_worked;
static int cleanups, destructions;

static void count(void* counter) { ++*(int*)counter; }

NOINLINE void hot_cancellation(enum Ending ending) {
  work(2e-3);
  sem_post(&has_worked);
  if (ending == EXIT) pthread_exit(&key);
  if (ending == ASYNCHRONOUS) pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  for (;;) {
    spin(1000);
    if (ending == DEFERRED) pthread_testcancel();
  }
}

static void* worker(void* ending) {
  pthread_setspecific(key, &destructions);
  pthread_cleanup_push(count, &cleanups);
  hot_cancellation((enum Ending)(intptr_t)ending);
  pthread_cleanup_pop(0);
  return NULL;
}

int main(void) {
  CHECK(pthread_key_create(&key, count) == 0 && sem_init(&has_worked, 0, 0) == 0);
  for (intptr_t round = 1; process_seconds() < WORK_SECONDS; round++) {
    const intptr_t ending = round % ENDINGS;
    const pthread_t thread = start_thread(worker, (void*)ending);
    CHECK(sem_wait(&has_worked) == 0);
    if (ending != EXIT) CHECK(pthread_cancel(thread) == 0);
    CHECK(join_thread(thread) == (ending == EXIT ? (void*)&key : PTHREAD_CANCELED));
    CHECK(cleanups == round && destructions == round);
  }
  say_ok();
}
