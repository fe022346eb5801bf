// Has a thread wait in each of several ways, until the process ends.

#include "tests/hosts/host.h"

#include <poll.h>
#include <semaphore.h>

static int ends[2];
static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER, own = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static sem_t semaphore;

#define WAITING(name, call)                  \
  NOINLINE static void* name(void* unused) { \
    for (;;) call;                           \
    return unused;                           \
  }
WAITING(in_sleep, sleep(1000))
WAITING(in_read, CHECK(read(ends[0], &unused, 1) == 1))
WAITING(in_poll, poll(NULL, 0, -1))
WAITING(in_mutex, pthread_mutex_lock(&held))
WAITING(in_condition, pthread_cond_wait(&condition, &own))
WAITING(in_semaphore, sem_wait(&semaphore))

int main(void) {
  CHECK(pipe(ends) == 0 && pthread_mutex_lock(&held) == 0 && sem_init(&semaphore, 0, 0) == 0);
  void* (*const routines[])(void*) = {in_sleep, in_read, in_poll, in_mutex, in_condition, in_semaphore};
  for (size_t index = 0; index < COUNT(routines); index++) start_thread(routines[index], NULL);
  usleep(1500000);
}
