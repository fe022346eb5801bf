// The hook that only the preloaded libraries have. Linked into a program, it would displace a sanitizer's, and before
// glibc 2.34 it would let the linker drop libdl.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>

#include "runtime/process/notifications.h"

#pragma GCC visibility push(default)

void profrt_on_bypass(void);

/// The last call must compile to a jump, since the search path and $ORIGIN are the caller's.
void* dlopen(const char* path, int flags) {
  static void* known;
  void* next = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (next == NULL) __atomic_store_n(&known, next = profrt_next_notifier("dlopen"), __ATOMIC_RELAXED);
  if (next == NULL) return NULL;
  if ((flags & RTLD_DEEPBIND) != 0) profrt_on_bypass();
  return ((__typeof__(dlopen)*)next)(path, flags);
}

#pragma GCC visibility pop
