// Starts programs in each way that a static runtime does for itself, and prints what came of it. The output must be the
// same with and without the runtime. It needs `own`, a link to itself, and `denied/own`, which cannot be run.

#include "tests/hosts/host.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>

static int describe_self(void) {
  printf("  blocked:");
  for (int signal = 1; signal < NSIG; signal++) {
    if (can_be_handled(signal) && is_blocked(signal)) printf(" %d", signal);
  }
  printf("; ignored:");
  for (int signal = 1; signal < NSIG; signal++) {
    struct sigaction action;
    if (sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_IGN) printf(" %d", signal);
  }
  printf("; open:");
  for (int descriptor = 0; descriptor < 20; descriptor++) {
    struct stat status;
    if (fstat(descriptor, &status) == 0) printf(" %d/%o", descriptor, descriptor > 2 ? status.st_mode : 0);
  }
  printf("; leads: %d %d; here: %d\n", getpgrp() == getpid(), getsid(0) == getpid(), access("own", X_OK) == 0);
  return 0;
}

static char* const describing[] = {"own", "describe", NULL};

static void spawn(const char* title, __typeof__(posix_spawn)* how, const char* path,
                  const posix_spawn_file_actions_t* actions, const posix_spawnattr_t* attributes) {
  puts(title);
  pid_t child = 0;
  const int error = how(&child, path, actions, attributes, describing, environ);
  error == 0 ? expect_success(child) : (void)printf("  %s, child %d\n", strerror(error), child);
  CHECK(wait(NULL) == -1);
}

static void use_attributes(void) {
  const short flags[] = {0,
                         POSIX_SPAWN_SETSIGMASK,
                         POSIX_SPAWN_SETSIGDEF,
                         POSIX_SPAWN_SETPGROUP,
                         POSIX_SPAWN_SETSID,
                         POSIX_SPAWN_RESETIDS,
                         POSIX_SPAWN_SETSID | POSIX_SPAWN_SETPGROUP};
  const sigset_t mask = only(SIGHUP), to_reset = only(SIGPROF);
  for (size_t index = 0; index < COUNT(flags); index++) {
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &mask);
    posix_spawnattr_setsigdefault(&attributes, &to_reset);
    posix_spawnattr_setflags(&attributes, flags[index]);
    spawn("attributes", posix_spawn, "./own", NULL, &attributes);
  }
}

static void use_file_actions(void) {
  CHECK(dup3(open("/dev/null", O_RDONLY | O_CLOEXEC), 9, O_CLOEXEC) == 9 && dup2(open(".", O_RDONLY), 10) == 10);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  spawn("no action", posix_spawn, "./own", &actions, NULL);
  posix_spawn_file_actions_adddup2(&actions, 9, 9);
  posix_spawn_file_actions_addopen(&actions, 12, "made", O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, 12, 13);
  posix_spawn_file_actions_addclose(&actions, 12);
  posix_spawn_file_actions_addclose(&actions, 19);
  spawn("descriptors", posix_spawn, "./own", &actions, NULL);
  posix_spawn_file_actions_addchdir_np(&actions, "denied");
  spawn("another folder", posix_spawn, "../own", &actions, NULL);
  posix_spawn_file_actions_addfchdir_np(&actions, 10);
  spawn("and back", posix_spawn, "./own", &actions, NULL);
  posix_spawn_file_actions_adddup2(&actions, 18, 17);
  spawn("a bad descriptor", posix_spawn, "./own", &actions, NULL);
}

static void search(void) {
  static char too_long[6000];
  strcpy((char*)memset(too_long, 'x', 5000) + 5000, ":.");
  const char* const paths[] = {".", "", "/no/such:", "denied:.", "denied:/no/such", "made", "/no/such", too_long};
  for (size_t index = 0; index < COUNT(paths); index++) {
    setenv("PATH", paths[index], 1);
    spawn("search", posix_spawnp, "own", NULL, NULL);
    const pid_t child = fork();
    if (child == 0) _exit(execvp("own", describing) != -1 || printf("  %m\n") < 0);
    expect_success(child);
  }
  spawn("no name", posix_spawnp, "", NULL, NULL);
  spawn("no file", posix_spawn, "missing", NULL, NULL);
}

int main(int count, char** arguments) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  if (count > 1 && strcmp(arguments[1], "describe") == 0) return describe_self();
  unsetenv("PROFRT");
  handle(SIGPROF, SIG_IGN, 0);
  handle(SIGUSR1, exit, 0);
  change_mask(SIG_BLOCK, every_signal());
  use_attributes();
  use_file_actions();
  CHECK(system("exec ./own describe") == 0 && pclose(popen("exec ./own describe", "w")) == 0);
  search();
}
