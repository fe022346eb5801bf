// Makes each call that the runtime replaces, in an order that no scheduling can change.

#include "tests/hosts/host.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static void on_signal(int signal) { CHECK(is_blocked(signal)); }

static void* stay(void* unused) {
  for (;;) pause();
  return unused;
}

int main(int count, char** arguments) {
  if (count > 1) return 0;
  handle(SIGUSR1, on_signal, SA_ONSTACK);
  use_alternate_stack(64 << 10, 0);
  raise(SIGUSR1);
  const sigset_t all = every_signal();
  CHECK(signal(SIGURG, SIG_IGN) == SIG_DFL && sysv_signal(SIGURG, SIG_DFL) == SIG_IGN);
  CHECK(sighold(SIGURG) == 0 && sigrelse(SIGURG) == 0 && sigignore(SIGURG) == 0 && sigset(SIGURG, SIG_DFL) == SIG_IGN);
  CHECK(sigprocmask(SIG_BLOCK, &all, NULL) == 0);
  struct rlimit limit;
  CHECK(prlimit(0, RLIMIT_AS, NULL, &limit) == 0 && setrlimit(RLIMIT_AS, &limit) == 0);

  char* const again[] = {arguments[0], "again", NULL};
  pid_t child = fork();
  if (child == 0) _exit(0);
  expect_success(child);
  CHECK(posix_spawn(&child, arguments[0], NULL, NULL, again, environ) == 0);
  expect_success(child);
  CHECK(execlp("no-such-program", "program", NULL) == -1 && fexecve(open("/", O_RDONLY), again, environ) == -1);
  start_thread(stay, NULL);
  execv(arguments[0], again);
  FAIL("exec: %m");
}
