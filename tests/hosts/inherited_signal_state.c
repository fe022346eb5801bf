// Blocks SIGURG and ignores it, and then starts itself in every way there is, with profiling off in the new image.
// Right result: the new image finds that signal blocked and ignored, and nothing pending.

#include "tests/hosts/host.h"

#include <fcntl.h>
#include <spawn.h>

static const char* const ways[] = {"execve", "execl", "execvpe", "fexecve", "vfork", "posix_spawn", "posix_spawnp"};

NOINLINE void hot_inherited_signal_state(void) { work(WORK_SECONDS / 7); }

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
    FAIL("%s: %m", way);
  }
  return child;
}

int main(int count, char** arguments) {
  if (count > 1) {
    if (!is_blocked(SIGURG) || is_blocked(SIGWINCH)) printf("%s changed the mask\n", arguments[1]);
    if (signal(SIGURG, SIG_DFL) != SIG_IGN) printf("%s lost an ignored signal\n", arguments[1]);
    expect_nothing_pending();
    return 0;
  }
  unsetenv("PROFRT");
  change_mask(SIG_SETMASK, only(SIGURG));
  handle(SIGURG, SIG_IGN, 0);
  for (size_t i = 0; i < COUNT(ways); i++) {
    CHECK(execl("/no/such/program", "program", NULL) == -1 && errno == ENOENT && is_blocked(SIGURG));
    hot_inherited_signal_state();
    expect_success(start(ways[i]));
  }
  say_ok();
}
