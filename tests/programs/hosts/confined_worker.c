// confined_worker HOW: a root server's worker, which gives up its rights in one of several ways, sets its title, and
// then writes a profile of over 256 KiB.

#include "tests/hosts/nobody.h"

#include <sys/stat.h>

#include "tests/programs/hosts/random_stacks.h"

NOINLINE void serve(void) { wander(0.4); }

static void in_child(void (*work)(char**), char** arguments) {
  const pid_t child = fork();
  if (child == 0) {
    work(arguments);
    exit(0);
  }
  expect_success(child);
}

static void retitle_and_serve(char** arguments) {
  const size_t room = arguments[1] + strlen(arguments[1]) - arguments[0];
  strncpy(arguments[0], "server: worker", room);
  serve();
  strncpy(arguments[0], "server: leaving", room);
}

static void worker(char** arguments) {
  const char* how = arguments[1];
  if (strcmp(how, "jailed fork") == 0) {
    CHECK(mkdir("jail", 0755) == 0 && chroot("jail") == 0);
    return in_child(retitle_and_serve, arguments);
  }
  if (strcmp(how, "chroot") == 0) CHECK(mkdir("jail", 0755) == 0 && chroot("jail") == 0);
  if (strcmp(how, "seteuid") == 0) {
    CHECK(seteuid(65534) == 0);
  } else if (strcmp(how, "setresuid") == 0) {
    CHECK(setresuid(65534, 65534, 65534) == 0);
  } else {
    become_nobody();
  }
  if (strcmp(how, "exec") == 0) CHECK(execl(arguments[0], arguments[0], "done", NULL) == 0);
  strcmp(how, "fork") == 0 ? in_child(retitle_and_serve, arguments) : retitle_and_serve(arguments);
}

int main(int count, char** arguments) {
  CHECK(count == 2);
  if (strcmp(arguments[1], "done") == 0) return retitle_and_serve(arguments), 0;
  in_child(worker, arguments);
  say_ok();
}
