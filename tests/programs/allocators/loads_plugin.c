/* Loads plain_calls.c as a library, with the flags that argv[2] names. The library frees a block of ours if argv[3] is
 * there. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) void handed_over(void (*release)(void*)) {
  release(malloc(900));
  __asm__ volatile("");
}

int main(int argc, char** argv) {
  const int flags = (strstr(argv[2], "lazy") ? RTLD_LAZY : RTLD_NOW) | (strstr(argv[2], "deep") ? RTLD_DEEPBIND : 0);
  void* const plugin = dlopen(argv[1], flags);
  if (plugin == NULL) return 1;
  ((void (*)(void))dlsym(plugin, "kept"))();
  ((void (*)(void))dlsym(plugin, "freed"))();
  if (argc > 3) handed_over((void (*)(void*))dlsym(plugin, "release"));
}
