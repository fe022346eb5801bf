/* Runs a scenario of a library, unloads the library, and works on. */
#include <dlfcn.h>

#include "burn.h"

HOT(hot_unloaded)

int main(int count, char** arguments) {
  CHECK(count == 3);
  void* library = dlopen(arguments[1], RTLD_NOW);
  CHECK(library != NULL);
  ((int (*)(const char*))dlsym(library, "run"))(arguments[2]);
  CHECK(dlclose(library) == 0);
  hot_unloaded();
  return 0;
}
