/* Loads and runs plugin.c while it changes the files around it. The arguments are a list of steps. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

#ifndef INNER
#define INNER host_code
#endif

static void* library;

__attribute__((noinline)) static void INNER(int milliseconds) { BURN(milliseconds); }

static int copy(const char* from, int to) {
  const int source = open(from, O_RDONLY);
  return sendfile(to, source, NULL, 1 << 30) > 0 && close(source) == 0;
}

static int load(const char* path) { return (library = dlopen(path, RTLD_NOW)) != NULL; }

static int load_from_memory(const char* path) {
  const int memory = memfd_create("unpacked", 0);
  char name[64];
  snprintf(name, sizeof name, "/proc/self/fd/%d", memory);
  return copy(path, memory) && load(name) && close(memory) == 0;
}

/* The child takes the remaining steps. */
static int go_on_in_child(void) {
  int status = 0;
  if (fork() == 0) return 1;
  exit(wait(&status) < 0 || status != 0);
}

/* Makes it fatal to ask about a path. Unless `is_announced`, libc's prctl is not involved. */
static int enter_sandbox(int is_announced) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_newfstatat, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_readlinkat, 1, 0),
      BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
  };
  const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  return (is_announced ? prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
                       : syscall(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)) == 0 &&
         syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) == 0;
}

/* Spends tens of milliseconds in the dynamic loader. */
static int run_loader(void) {
  for (int turn = 0; turn < 300000; ++turn) {
    if (dlsym(library, "plugin_work") == NULL) return 0;
  }
  return 1;
}

/* Returns how many words the step took, or 0 if it failed. */
static int take_step(char** words) {
  const char* const step = words[0];
  if (strcmp(step, "load") == 0) return 2 * load(words[1]);
  if (strcmp(step, "load-from-memory") == 0) return 2 * load_from_memory(words[1]);
  if (strcmp(step, "unload") == 0) return dlclose(library) == 0;
  if (strcmp(step, "rename") == 0) return 3 * (rename(words[1], words[2]) == 0);
  if (strcmp(step, "overwrite") == 0) return 3 * copy(words[1], open(words[2], O_WRONLY));
  if (strcmp(step, "delete") == 0) return 2 * (unlink(words[1]) == 0);
  if (strcmp(step, "touch") == 0) return 2 * (utimensat(AT_FDCWD, words[1], NULL, 0) == 0);
  if (strcmp(step, "sandbox") == 0) return enter_sandbox(1);
  if (strcmp(step, "raw-sandbox") == 0) return enter_sandbox(0);
  if (strcmp(step, "close-nothing") == 0) return dlclose(dlopen(NULL, RTLD_NOW)) == 0;
  if (strcmp(step, "run-loader") == 0) return run_loader();
  if (strcmp(step, "chdir") == 0) return 2 * (chdir(words[1]) == 0);
  if (strcmp(step, "fork") == 0) return go_on_in_child();
  if (strcmp(step, "sleep") == 0) return 2 * (usleep(1000 * atoi(words[1])) == 0);
  if (strcmp(step, "run") == 0) {
    ((void (*)(int))dlsym(library, "plugin_work"))(atoi(words[1]));
    return 2;
  }
  if (strcmp(step, "run-own") != 0) return 0;
  INNER(atoi(words[1]));
  return 2;
}

int main(int count, char** words) {
  for (int next = 1, taken = 0; next < count; next += taken) {
    if ((taken = take_step(words + next)) != 0) continue;
    perror(words[next]);
    return 1;
  }
  return 0;
}
