// Starts itself with posix_spawn, system and popen while another thread is busy.
// Right result: every child gives its status and its output.

#include "tests/hosts/host.h"

#include <spawn.h>

NOINLINE void* hot_spawn(void* unused) {
  work(WORK_SECONDS / 10);
  return unused;
}

int main(int count, char** arguments) {
  if (count > 1) {
    hot_spawn(NULL);
    if (strcmp(arguments[1], "speak") == 0) fputs("spoken", stdout);
    return strcmp(arguments[1], "fail") == 0 ? 7 : 0;
  }
  setenv("SELF", arguments[0], 1);
  for (int round = 0; round < 3; round++) {
    const pthread_t thread = start_thread(hot_spawn, NULL);
    pid_t child;
    CHECK(posix_spawn(&child, arguments[0], NULL, NULL, (char*[]){arguments[0], "quiet", NULL}, environ) == 0);
    expect_success(child);
    CHECK(posix_spawn(&child, "/no/such/program", NULL, NULL, arguments, environ) == ENOENT);
    CHECK(system("\"$SELF\" fail") == 7 << 8);

    char output[16];
    FILE* pipe = popen("\"$SELF\" speak", "r");
    CHECK(pipe != NULL && fgets(output, sizeof output, pipe) && strcmp(output, "spoken") == 0 && pclose(pipe) == 0);
    join_thread(thread);
  }
  say_ok();
}
