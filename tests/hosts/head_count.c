// Counts its descriptors, threads, children and environment variables as it works.
// Right result: there are only those that it made. EXTRA_THREADS says how many more threads to expect.

#include "tests/hosts/host.h"

#include <dirent.h>

static int entries_in(const char* path) {
  DIR* folder = opendir(path);
  CHECK(folder != NULL);
  int count = 0;
  for (const struct dirent* entry; (entry = readdir(folder)) != NULL;) count += entry->d_name[0] != '.';
  closedir(folder);
  return count;
}

static int variables_at_exec(void) {
  FILE* file = fopen("/proc/self/environ", "r");
  CHECK(file != NULL);
  int count = 0;
  for (int byte; (byte = getc(file)) != EOF;) count += byte == 0;
  fclose(file);
  return count;
}

NOINLINE void* hot_head_count(void* own_threads) {
  const char* extra = getenv("EXTRA_THREADS");
  for (int i = 0; i < 10; i++) {
    work(WORK_SECONDS / 30);
    const int threads = entries_in("/proc/self/task"), descriptors = entries_in("/proc/self/fd");
    if (threads != (intptr_t)own_threads + (extra != NULL ? atoi(extra) : 0)) FAIL("%d threads", threads);
    // The three standard ones, and the folder itself.
    if (descriptors != 4) FAIL("%d descriptors", descriptors);
    CHECK(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
    CHECK(environ[variables_at_exec()] == NULL);
  }
  return NULL;
}

int main(void) {
  hot_head_count((void*)1);
  join_thread(start_thread(hot_head_count, (void*)2));
  const pid_t child = fork();
  if (child == 0) _exit(hot_head_count((void*)1) != NULL);
  expect_success(child);
  say_ok();
}
