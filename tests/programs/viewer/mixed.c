/* A little of everything that the page can filter by: threads, regions, labels, waits, and blocks that come and go. */
#include <profrt.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static void* volatile blocks[3][8];

__attribute__((noinline)) void compute(void) {
  for (volatile long i = 0; i < 2000000; i++) continue;
}

__attribute__((noinline)) void replace_block(long thread, int turn) {
  free(blocks[thread][turn % 8]);
  blocks[thread][turn % 8] = turn % 5 == 4 ? NULL : malloc((size_t)1000 * (turn % 7 + 1));
}

__attribute__((noinline)) void handle(long thread, int turn) {
  profrt_region_begin(turn % 2 ? "read" : "write");
  compute();
  replace_block(thread, turn);
  profrt_region_end();
}

static void* work(void* argument) {
  const long thread = (long)argument;
  for (int turn = 0; turn < 30; turn++) {
    profrt_label("tenant", turn % 3 == 0 ? NULL : turn % 3 == 1 ? "it's" : "-a=b");
    profrt_label("route", turn < 15 ? "/" : "/login");
    if (thread != 0) profrt_region_begin("request");
    handle(thread, turn);
    usleep(3000);
    if (thread != 0) profrt_region_end();
    compute();
  }
  return NULL;
}

static void* idle(void* argument) {
  pause();
  return argument;
}

int main(void) {
  pthread_t threads[5];
  for (long i = 0; i < 5; i++) pthread_create(&threads[i], NULL, i < 2 ? work : idle, (void*)(i + 1));
  work(0);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
