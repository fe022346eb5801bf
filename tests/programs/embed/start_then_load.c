/* start_then_load LIBRARY SCENARIO: starts a recording from code, and then runs a library that has its own runtime. */
#include <dlfcn.h>
#include <profrt.h>

int main(int count, char** arguments) {
  if (count != 3 || profrt_start("cpu", 0) != 0) return 1;
  return ((int (*)(const char*))dlsym(dlopen(arguments[1], RTLD_NOW), "run"))(arguments[2]);
}
