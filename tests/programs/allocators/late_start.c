/* Starts a heap profile twice, after it has saved a pointer to free. With an argument, it has a second thread by then.
 * With two, it does not mind if free's address changes.
 */
#include <profrt.h>
#include <pthread.h>
#include <stdlib.h>

void* volatile block;
void (*volatile saved_free)(void*);
static volatile int is_done;

static void* keep_allocating(void* unused) {
  for (void* volatile own; !is_done;) free(own = malloc(24));
  return unused;
}

__attribute__((noinline)) void kept(void) { block = malloc(3000); }

__attribute__((noinline)) void freed_by_pointer(void) {
  for (int i = 0; i < 100; i++) saved_free(malloc(70));
}

int main(int argc, char** argv) {
  (void)argv;
  saved_free = free;
  pthread_t thread;
  if (argc > 1 && pthread_create(&thread, NULL, keep_allocating, NULL) != 0) return 1;
  if (profrt_start("heap", "first") != 0) return 2;
  profrt_stop();
  if (profrt_start("heap", NULL) != 0) return 2;
  kept();
  freed_by_pointer();
  is_done = 1;
  if (argc > 1) pthread_join(thread, NULL);
  if (argc > 2) return 0;
  return saved_free == free ? 0 : 3;
}
