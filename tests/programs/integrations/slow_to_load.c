/* With -DLIBRARY, a library that takes 60 ms of CPU time to be relocated and 60 to be constructed, the latter on a
   thread of its own with -DTHREAD. Without, a launcher: `slow_to_load PROGRAM...` uses 300 ms on each of two threads,
   and then becomes the program. */
#include <pthread.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static void* burn(void* milliseconds) {
  long start = -1;
  for (;;) {
    /* Nothing in libc can be called during relocation. */
    struct timespec time = {0, 0};
    long result = SYS_clock_gettime;
    __asm__ volatile("syscall" : "+a"(result) : "D"(CLOCK_THREAD_CPUTIME_ID), "S"(&time) : "rcx", "r11", "memory");
    const long now = time.tv_sec * 1000000 + time.tv_nsec / 1000;
    if (start < 0) start = now;
    if (now - start >= (intptr_t)milliseconds * 1000) return NULL;
  }
}

#ifdef LIBRARY
static void nothing(void) {}

static void (*resolve(void))(void) {
  burn((void*)60);
  return nothing;
}

static void relocated(void) __attribute__((ifunc("resolve")));

__attribute__((constructor)) static void construct(void) {
  relocated();
#ifdef THREAD
  pthread_t thread;
  pthread_create(&thread, NULL, burn, (void*)60);
  pthread_join(thread, NULL);
#else
  burn((void*)60);
#endif
}
#else
int main(int argc, char** argv) {
  pthread_t thread;
  if (argc < 2 || pthread_create(&thread, NULL, burn, (void*)300) != 0) return 1;
  burn((void*)300);
  pthread_join(thread, NULL);
  return execvp(argv[1], argv + 1);
}
#endif
