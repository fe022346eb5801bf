// Works, then fork+execs and self-execs, each once with its environment and once with it cleared;
// all five images work. Right result: none dies of a stray signal.

#include "tests/hosts/host.h"

NOINLINE void hot_exec_child(double seconds) { work(seconds); }

static void become(char* stage, int keep_environment) {
  char* argv[] = {"exec_child", stage, NULL};
  char* bare[] = {NULL, NULL};  // Keeps only what the dynamic loader may need.
  for (char** e = environ; *e; e++)
    if (!strncmp(*e, "LD_LIBRARY_PATH=", 16)) bare[0] = *e;
  execve("/proc/self/exe", argv, keep_environment ? environ : bare);
  FAIL("execve: %m");
}

int main(int argc, char** argv) {
  const char* stage = argc > 1 ? argv[1] : "";
  hot_exec_child(WORK_SECONDS / 4);
  if (!strcmp(stage, "--child")) return 0;
  if (!strcmp(stage, "--second")) become("--last", 0);
  if (!strcmp(stage, "--last")) return puts("ok") < 0;

  for (int keep_environment = 0; keep_environment < 2; keep_environment++) {
    pid_t child = fork();
    if (child < 0) FAIL("fork: %m");
    if (!child) become("--child", keep_environment);
    expect_success(child);
  }
  become("--second", 1);
}
