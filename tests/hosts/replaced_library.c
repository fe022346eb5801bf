// Loads, runs and unloads two libraries in turn, so that each takes the other's address. They are this file with
// -DPLUGIN=1 and -DPLUGIN=2: the same code under other names and with other frame sizes. The second works thrice as
// long.

#include "tests/hosts/host.h"

#include <dlfcn.h>

#ifdef PLUGIN

#if PLUGIN == 1
#define IN_PLUGIN in_plugin_one
#else
#define IN_PLUGIN in_plugin_two
#endif

NOINLINE static void IN_PLUGIN(double seconds) {
  volatile char frame[200 * PLUGIN];
  frame[0] = 1;
  work(seconds * frame[0]);
}

int run_plugin(double seconds) {
  IN_PLUGIN(seconds);
  return PLUGIN;
}

#else

enum { ROUNDS = 5 };

NOINLINE uintptr_t hot_replaced_library(const char* path, int number, double seconds) {
  void* library = dlopen(path, RTLD_NOW);
  if (library == NULL) FAIL("dlopen: %s", dlerror());
  int (*run)(double) = (int (*)(double))dlsym(library, "run_plugin");
  CHECK(run != NULL && run(seconds) == number && dlclose(library) == 0);
  return (uintptr_t)run;
}

int main(int count, char** arguments) {
  CHECK(count == 3);
  int replacements = 0;
  for (int round = 0; round < ROUNDS; round++) {
    const uintptr_t first = hot_replaced_library(arguments[1], 1, WORK_SECONDS / ROUNDS / 4);
    replacements += hot_replaced_library(arguments[2], 2, WORK_SECONDS / ROUNDS / 4 * 3) == first;
  }
  CHECK(replacements > 0);
  say_ok();
}

#endif
