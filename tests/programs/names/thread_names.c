/* Each thread works, allocates and waits under the name that it inherits, and gets its own at another moment. */

#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#include "burn.h"

static sem_t has_worked;
static sem_t may_go_on;

static void work(void) {
  BURN(25);
  void* volatile block = malloc(32 << 20);
  free(block);
  usleep(5000);
}

static void* name_self_midway(void* name) {
  work();
  pthread_setname_np(pthread_self(), name);
  work();
  return NULL;
}

static void* name_self_last(void* name) {
  work();
  pthread_setname_np(pthread_self(), name);
  return NULL;
}

static void* name_each_task(void* last_name) {
  pthread_setname_np(pthread_self(), "query");
  work();
  pthread_setname_np(pthread_self(), "merge");
  work();
  pthread_setname_np(pthread_self(), last_name);
  return NULL;
}

static void* wait_for_name(void* unused) {
  work();
  sem_post(&has_worked);
  sem_wait(&may_go_on);
  return unused;
}

static pthread_t start(void* (*routine)(void*), char* name) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, routine, name) != 0) abort();
  if (routine != wait_for_name) return thread;
  sem_wait(&has_worked);
  pthread_setname_np(thread, name);
  return thread;
}

int main(void) {
  sem_init(&has_worked, 0, 0);
  sem_init(&may_go_on, 0, 0);
  pthread_join(start(name_self_midway, "midway"), NULL);
  pthread_join(start(name_self_midway, "midway"), NULL);
  pthread_join(start(name_self_last, "last"), NULL);
  pthread_join(start(name_each_task, "idle"), NULL);
  const pthread_t child = start(wait_for_name, "by-parent");
  sem_post(&may_go_on);
  pthread_join(child, NULL);
  start(wait_for_name, "left-waiting");
  name_self_midway("first");
  return 0;
}
