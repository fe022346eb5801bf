// rounds COUNT LIBRARY: starts and stops recordings in changing modes, beside threads that sleep, work, allocate,
// start, exit, fork and load a library. After a fifth of the rounds and after all, it prints its address space and its
// resident private memory in KiB, its mappings, its timers, its descriptors and its threads.

#include "tests/hosts/host.h"

#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <profrt.h>
#include <stdatomic.h>

#include "tests/programs/hosts/proc_files.h"

static atomic_int is_done;
static const char* library;

static void* brief(void* unused) {
  profrt_label("kind", "brief");
  void* volatile block = malloc(100000);
  spin(20000);
  free(block);
  return unused;
}

static void start_and_join(void) { join_thread(start_thread(brief, NULL)); }

static void work_in_region(void) {
  profrt_region_begin("work");
  brief(NULL);
  profrt_region_end();
}

static void fork_and_wait(void) {
  const pid_t child = fork();
  if (child == 0) {
    spin(50000);
    _exit(0);
  }
  expect_success(child);
}

static void load_and_unload(void) {
  void* handle = dlopen(library, RTLD_NOW);
  CHECK(handle != NULL);
  ((void (*)(void))dlsym(handle, "in_library"))();
  CHECK(dlclose(handle) == 0);
}

static void* repeat(void* step) {
  // Any signal of the runtime's would cut this short.
  for (; !is_done; CHECK(usleep(100) == 0)) ((void (*)(void))step)();
  return NULL;
}

static void* sleep_for_ever(void* unused) {
  pause();
  FAIL("a sleeper was woken");
  return unused;
}

/// Counts the entries of a folder, and if `removes` empties it.
static long entries_in(const char* path, int removes) {
  DIR* folder = opendir(path);
  CHECK(folder != NULL);
  long count = 0;
  for (const struct dirent* entry; (entry = readdir(folder)) != NULL; count++) {
    if (removes) unlinkat(dirfd(folder), entry->d_name, 0);
  }
  closedir(folder);
  return count;
}

static void run(int rounds) {
  void (*const steps[])(void) = {start_and_join, work_in_region, fork_and_wait, load_and_unload};
  const char* const modes[] = {"cpu", "wall", "heap", "cpu,heap", "wall,heap"};
  pthread_t threads[COUNT(steps)];
  is_done = 0;
  for (size_t i = 0; i < COUNT(steps); i++) threads[i] = start_thread(repeat, (void*)steps[i]);
  for (int round = 0; round < rounds; round++) {
    CHECK(profrt_start(modes[round % COUNT(modes)], "out") == 0);
    if (round % 7 == 0) usleep(2000);
    profrt_stop();
    if (round % 100 == 0) entries_in("out", 1);
  }
  is_done = 1;
  for (size_t i = 0; i < COUNT(steps); i++) join_thread(threads[i]);
  // A thread that has been joined may still be listed for a moment.
  usleep(50000);
  printf("%ld %ld %ld %ld %ld %ld\n", read_from("/proc/self/status", "VmSize:", 0),
         read_from("/proc/self/status", "RssAnon:", 0), read_from("/proc/self/maps", "", 1),
         read_from("/proc/self/timers", "ID:", 1), entries_in("/proc/self/fd", 0), entries_in("/proc/self/task", 0));
  fflush(stdout);
}

int main(int count, char** arguments) {
  CHECK(count == 3 && mallopt(M_ARENA_MAX, 1) == 1);
  library = arguments[2];
  for (int i = 0; i < 5; i++) start_thread(sleep_for_ever, NULL);
  run(atoi(arguments[1]) / 5);
  run(atoi(arguments[1]) * 4 / 5);
}
