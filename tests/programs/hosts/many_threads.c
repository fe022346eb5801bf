// many_threads COUNT: starts so many threads that sleep, and lets the last work. With a second argument, the recording
// starts from code once all are asleep. Prints how many mappings it had.

#include "tests/programs/hosts/proc_files.h"

#include <profrt.h>
#include <semaphore.h>

static sem_t ready, gate, last_gate;

NOINLINE void in_last_thread(void) { work(0.3); }

static void* sleeper(void* is_last) {
  CHECK(sem_post(&ready) == 0 && sem_wait(is_last != NULL ? &last_gate : &gate) == 0);
  if (is_last != NULL) in_last_thread();
  return NULL;
}

int main(int count, char** arguments) {
  pthread_attr_t small;
  pthread_t thread;
  CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 64 << 10) == 0);
  for (int left = atoi(arguments[1]); left > 0; left--)
    CHECK(pthread_create(&thread, &small, sleeper, left == 1 ? &small : NULL) == 0 && sem_wait(&ready) == 0);
  if (count == 3) CHECK(profrt_start("cpu", NULL) == 0);
  printf("%ld\n", read_from("/proc/self/maps", "", 1));
  sem_post(&last_gate);
  pthread_join(thread, NULL);
}
