/* The main thread sleeps for a second and then computes, while a pool of 16 threads has nothing to do. */
#include <pthread.h>
#include <time.h>
#include <unistd.h>

static volatile long sink;

__attribute__((noipa)) static void* idle(void* unused) {
  while (pause() != 0) ++sink;
  return unused;
}

__attribute__((noipa)) static void nap(void) { sink += sleep(1); }

__attribute__((noipa)) static void compute(void) {
  for (const clock_t end = clock() + CLOCKS_PER_SEC / 4; clock() < end;) {
    for (long i = 0; i < 1000000; ++i) sink += i;
  }
}

int main(void) {
  pthread_t pool[16];
  for (int i = 0; i < 16; ++i) pthread_create(&pool[i], NULL, idle, NULL);
  nap();
  compute();
  return 0;
}
