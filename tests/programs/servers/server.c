/* A stand-in for a server. It does what each line of its input says, and answers with its CPU time in nanoseconds. */
#define _GNU_SOURCE
#include <profrt.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef UNLINKED
#define profrt_label(key, value) (void)(value)
#endif

#ifndef EARLY_WORK
#define EARLY_WORK early_work
#endif

enum { most_blocks = 4096, mebibyte = 1 << 20 };

static void* volatile blocks[most_blocks];
static int block_count;
static void* volatile passing;

static long long cpu_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline __attribute__((always_inline)) void spin(int milliseconds) {
  for (const long long end = cpu_ns() + milliseconds * 1000000LL; cpu_ns() < end;) {
    for (volatile int i = 0; i < 100000; i++) continue;
  }
}

__attribute__((noipa)) void EARLY_WORK(int milliseconds) { spin(milliseconds); }
__attribute__((noipa)) void late_work(int milliseconds) { spin(milliseconds); }

__attribute__((noipa)) void keep_blocks(int count) {
  while (count-- > 0 && block_count < most_blocks) blocks[block_count++] = malloc(mebibyte);
}

__attribute__((noipa)) void pass_blocks(int count) {
  while (count-- > 0) free(passing = malloc(mebibyte));
}

/* Each turn is a stack of its own, so that it fills a file. */
__attribute__((noipa)) void branch(unsigned path, int depth) {
  if (depth == 0) return free(passing = malloc(1));
  if (path & 1) {
    branch(path >> 1, depth - 1);
    passing = NULL;
  } else {
    branch(path >> 1, depth - 1);
    passing = &block_count;
  }
}

/* Works until the server ends. */
__attribute__((noipa)) void be_a_worker(int user) {
  const pid_t parent = getppid();
  if (user != 0 && (setgid(user) != 0 || setuid(user) != 0)) exit(1);
  while (getppid() == parent) {
    late_work(5);
    pass_blocks(1);
    usleep(10000);
  }
  exit(0);
}

static void obey(const char* word, int number) {
  static unsigned path;
  const char* const tenants[] = {NULL, "first", "second"};
  if (!strcmp(word, "early")) EARLY_WORK(number);
  if (!strcmp(word, "late")) late_work(number);
  if (!strcmp(word, "tenant")) profrt_label("tenant", tenants[number]);
  if (!strcmp(word, "keep")) keep_blocks(number);
  if (!strcmp(word, "pass")) pass_blocks(number);
  if (!strcmp(word, "worker") && fork() == 0) be_a_worker(number);
  if (!strcmp(word, "user") && setuid(number) != 0) exit(1);
  if (!strcmp(word, "alone") && unshare(CLONE_VM) != 0) exit(1); /* Only a process with one thread may. */
  while (!strcmp(word, "free") && number-- > 0) free(blocks[--block_count]);
  while (!strcmp(word, "branch") && number-- > 0) branch(path++ * 2654435761U, 32);
  while (!strcmp(word, "children") && number-- > 0) {
    if (fork() == 0) {
      late_work(12);
      exit(0);
    }
    wait(NULL);
  }
}

int main(int count, char** arguments) {
  if (count > 1 && !strcmp(arguments[1], "daemon")) {
    if (daemon(1, 0) != 0) return 1;
    while (access("stop", F_OK) != 0 && cpu_ns() < 60000000000LL) late_work(10);
    return unlink("stop");
  }
  setvbuf(stdin, NULL, _IONBF, 0);
  for (char line[64]; fgets(line, sizeof line, stdin) != NULL;) {
    char* number = line;
    const char* const word = strsep(&number, " \n");
    obey(word, (int)strtol(number, NULL, 10));
    printf("%lld\n", cpu_ns());
    fflush(stdout);
  }
}
