/* reloads LIBRARY: again and again, threads call a library that holds the runtime, and end while it is unloaded. */
#include <dlfcn.h>
#include <pthread.h>

#include "burn.h"

static pthread_barrier_t barrier;

static void* call(void* run) {
  ((int (*)(const char*))run)("one_region");
  pthread_barrier_wait(&barrier);
  return NULL;
}

int main(int count, char** arguments) {
  pthread_t threads[8];
  pthread_barrier_init(&barrier, NULL, 9);
  for (int round = 0; round < 300; ++round) {
    void* library = dlopen(arguments[count - 1], RTLD_NOW);
    CHECK(library != NULL);
    for (int index = 0; index < 8; ++index)
      CHECK(pthread_create(&threads[index], NULL, call, dlsym(library, "run")) == 0);
    pthread_barrier_wait(&barrier);
    CHECK(dlclose(library) == 0 && dlopen(arguments[count - 1], RTLD_NOW | RTLD_NOLOAD) == NULL);
    for (int index = 0; index < 8; ++index) pthread_join(threads[index], NULL);
  }
}
