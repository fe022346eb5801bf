// Blocks the samples' signal, and starts itself in every way there is, with profiling off in the new image. Then it
// does so again, ignoring every signal that the runtime might use.
// Right result: the new image finds just that mask and those signals ignored, and nothing pending.

#include "tests/hosts/host.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/syscall.h>

static const char* const ways[] = {"execve",      "execl",        "execvpe", "fexecve", "vfork",
                                   "posix_spawn", "posix_spawnp", "system",  "popen",   "syscall"};

NOINLINE void hot_inherited_signal_state(void) { work(WORK_SECONDS / (2 * COUNT(ways))); }

static pid_t start(const char* way) {
  char* const self = "/proc/self/exe";
  char* const arguments[] = {self, (char*)way, NULL};
  pid_t child = -1;
  if (strcmp(way, "posix_spawn") == 0) {
    CHECK(posix_spawn(&child, self, NULL, NULL, arguments, environ) == 0);
  } else if (strcmp(way, "posix_spawnp") == 0) {
    CHECK(posix_spawnp(&child, self, NULL, NULL, arguments, environ) == 0);
  } else if (strcmp(way, "vfork") == 0) {
    if ((child = vfork()) == 0) _exit(execv(self, arguments));
  } else if ((child = fork()) == 0) {
    if (strcmp(way, "execve") == 0) execve(self, arguments, environ);
    if (strcmp(way, "execl") == 0) execl(self, self, way, NULL);
    if (strcmp(way, "execvpe") == 0) execvpe(self, arguments, environ);
    if (strcmp(way, "fexecve") == 0) fexecve(open(self, O_RDONLY), arguments, environ);
    if (strcmp(way, "syscall") == 0) syscall(SYS_execve, self, arguments, environ);
    FAIL("%s: %m", way);
  }
  return child;
}

/// The shell is the child, and what it does with its signals is its own affair. So these run this program in its place.
static void start_and_wait(const char* way) {
  char command[64];
  snprintf(command, sizeof command, "exec /proc/%d/exe %s", getpid(), way);
  if (strcmp(way, "system") == 0) {
    CHECK(system(command) == 0);
  } else if (strcmp(way, "popen") == 0) {
    CHECK(pclose(popen(command, "w")) == 0);
  } else {
    expect_success(start(way));
  }
}

int main(int count, char** arguments) {
  if (count > 1) {
    if (!is_blocked(SAMPLE_SIGNAL) || is_blocked(NEXT_SAMPLE_SIGNAL)) printf("%s changed the mask\n", arguments[1]);
    for (int number = SIGURG; number < NSIG && getenv("IGNORES") != NULL; number++) {
      if (can_be_handled(number) && signal(number, SIG_DFL) != SIG_IGN) printf("%s lost SIG_IGN\n", arguments[1]);
    }
    if (getenv("IGNORES") != NULL && signal(SIGBUS, SIG_DFL) != SIG_IGN) printf("%s lost SIG_IGN\n", arguments[1]);
    expect_nothing_pending();
    return 0;
  }
  unsetenv("PROFRT");
  change_mask(SIG_SETMASK, only(SAMPLE_SIGNAL));
  for (int round = 0; round < 2; round++) {
    for (size_t i = 0; i < COUNT(ways); i++) {
      CHECK(execl("/no/such/program", "program", NULL) == -1 && errno == ENOENT && is_blocked(SAMPLE_SIGNAL));
      hot_inherited_signal_state();
      start_and_wait(ways[i]);
    }
    setenv("IGNORES", "1", 1);
    handle(SIGBUS, SIG_IGN, 0);
    for (int number = SIGURG; number < NSIG; number++) {
      if (can_be_handled(number)) handle(number, SIG_IGN, 0);
    }
  }
  say_ok();
}
