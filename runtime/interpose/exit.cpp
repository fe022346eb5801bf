// The ends of processes. _exit runs no handler: nothing would be lost without its hook, but the profile would keep its
// unused end.

#include <unistd.h>

#include "runtime/libc/functions.h"
#include "runtime/process/lifecycle.h"

#pragma GCC visibility push(default)
extern "C" {

[[gnu::weak]] void _exit(int status) {
  using namespace profrt;
  process::note_exit();
  static constinit libc::NextFunction<void(int)> next;
  if (void (*const exit)(int) = next.get("_exit", nullptr, nullptr)) exit(status);
  for (;;) arch::syscall(SYS_exit_group, status);
}

[[gnu::weak]] void _Exit(int status) { _exit(status); }

/// For the hooks in dynamic_only.c.
void profrt_on_child_killed(pid_t child) { profrt::process::note_killed_child(child); }
}
#pragma GCC visibility pop
