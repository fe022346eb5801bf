// family NAME: starts a process in each way that there is. Each image works for 0.1 s in a thread of that name.

#include "tests/hosts/host.h"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#define PART(name) \
  NOINLINE void name(void) { work(0.1); }

PART(in_first)
PART(in_forked)
PART(in_spawned)
PART(in_shell)
PART(in_daemon)
PART(in_last)

static void become(char** arguments, const char* role) {
  execl(arguments[0], arguments[0], arguments[1], role, NULL);
  FAIL("exec: %m");
}

/// The daemon execs once nothing leads from it to this process any more.
static void start_daemon(char** arguments) {
  const pid_t child = fork();
  if (child != 0) return expect_success(child);
  const pid_t middle = getpid();
  CHECK(setsid() > 0 && (mkdir("home", 0777) == 0 || errno == EEXIST));
  if (fork() != 0) _exit(0);
  while (getppid() == middle) usleep(1000);
  CHECK(chdir("home") == 0);
  become(arguments, "daemon");
}

int main(int count, char** arguments) {
  CHECK(count >= 2 && prctl(PR_SET_NAME, arguments[1]) == 0);
  if (count == 3) {
    if (strcmp(arguments[2], "spawned") == 0) in_spawned();
    if (strcmp(arguments[2], "shell") == 0) in_shell();
    if (strcmp(arguments[2], "daemon") == 0) in_daemon();
    if (strcmp(arguments[2], "last") == 0) in_last();
    return 0;
  }
  in_first();
  pid_t child = fork();
  if (child == 0) return in_forked(), 0;
  expect_success(child);
  char* const spawned[] = {arguments[0], arguments[1], "spawned", NULL};
  CHECK(posix_spawn(&child, arguments[0], NULL, NULL, spawned, environ) == 0);
  expect_success(child);
  CHECK(setenv("SELF", arguments[0], 1) == 0 && setenv("NAME", arguments[1], 1) == 0);
  CHECK(system("mkdir -p elsewhere && cd elsewhere && \"$SELF\" \"$NAME\" shell && cd .. && rmdir elsewhere") == 0);
  start_daemon(arguments);
  become(arguments, "last");
}
