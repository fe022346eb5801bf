// Loops dlopen/call/dlclose on argv[1] (this file with -DPLUGIN -shared -fPIC) while another thread
// runs dl_iterate_phdr. Right result: every load is a fresh copy.

#include "tests/hosts/host.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>

#ifdef PLUGIN

int plugin_work(void) {
  static int calls;
  spin(50000);
  return ++calls;
}

#else

static atomic_int done;

static int count_object(struct dl_phdr_info* info, size_t size, void* count) {
  (void)size;
  int loads = 0;
  for (int i = 0; i < info->dlpi_phnum; i++) loads += info->dlpi_phdr[i].p_type == PT_LOAD;
  if (!loads) FAIL("%s has no PT_LOAD", info->dlpi_name);
  ++*(int*)count;
  spin(200);
  return 0;
}

static void* iterate(void* unused) {
  while (!done) {
    for (int i = 0; i < 10; i++) {
      int count = 0;
      dl_iterate_phdr(count_object, &count);
      if (!count) FAIL("dl_iterate_phdr saw nothing");
    }
    // The loader lock is unfair: leave dlopen a chance to take it, and most of the CPU time.
    usleep(100);
  }
  return unused;
}

NOINLINE void hot_dlopen_churn(const char* path) {
  // The clock is seldom read, for the reason given in `work`.
  for (int round = 0; round % 100 != 0 || thread_seconds() < WORK_SECONDS; round++) {
    void* library = dlopen(path, RTLD_NOW);
    if (!library) FAIL("dlopen: %s", dlerror());
    int (*call)(void) = (int (*)(void))dlsym(library, "plugin_work");
    if (!call) FAIL("dlsym: %s", dlerror());
#ifdef __GLIBC__
    if (call() != 1) FAIL("dlclose did not unload the library");
#else
    if (call() != round + 1) FAIL("musl keeps every library, but this one was unloaded");
#endif
    if (dlclose(library)) FAIL("dlclose: %s", dlerror());
  }
}

int main(int argc, char** argv) {
  if (argc < 2) FAIL("usage: dlopen_churn PLUGIN.so");
  pthread_t thread = start_thread(iterate, NULL);
  hot_dlopen_churn(argv[1]);
  done = 1;
  join_thread(thread);
  say_ok();
}

#endif
