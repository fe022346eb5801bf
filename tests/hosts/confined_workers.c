// Has a thread and a child each enter strict mode, a thread forbid itself even to return from a handler, and a child of
// vfork confine itself. Right result: all finish, and the first thread, which has no filter, is still sampled.

#include "tests/hosts/seccomp.h"

NOINLINE void hot_confined_workers(void) { work(WORK_SECONDS); }

static void* be_strict(void* unused) {
  // While this lasts, malloc needs no system call for a block of the same size.
  char* volatile kept = strdup("keeps memory at hand");
  (void)kept;
  CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
  spin(8000000);
  free(strdup("for the heap profiler"));
  *(volatile int*)unused = 1;
  syscall(SYS_exit, 0);
  return NULL;
}

static void* be_deaf(void* finished) {
  ALLOW_ONLY(BY_SECCOMP, SECCOMP_RET_KILL_PROCESS, HOSTS_CALLS, SYS_rt_sigprocmask);
  spin(8000000);
  *(volatile int*)finished = 1;
  return NULL;
}

int main(void) {
#ifdef __GLIBC__
  void* (*const routines[])(void*) = {be_strict, be_deaf};
#else
  // musl cannot join a thread that has ended by a system call of its own.
  void* (*const routines[])(void*) = {be_deaf};
#endif
  for (size_t i = 0; i < COUNT(routines); i++) {
    int finished = 0;
    join_thread(start_thread(routines[i], &finished));
    CHECK(finished);
  }
  pid_t child = fork();
  if (child == 0) be_strict(&(int){0});
  expect_success(child);

  if ((child = vfork()) == 0) {
    ALLOW_ONLY(BY_PRCTL, SECCOMP_RET_KILL_PROCESS, SYS_execve, SYS_exit_group);
    execl("/no/such/program", "program", NULL);
    _exit(0);
  }
  expect_success(child);
  hot_confined_workers();
  say_ok();
}
