/* Recordings that the program starts and stops. The argument names a scenario. Built with -DPLUGIN, it is a library. */
#include <profrt.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

HOT(hot_outside)
HOT(hot_first)
HOT(hot_second)
HOT(hot_child)

static void record(const char* folder, void (*work)(void)) {
  CHECK(profrt_start("cpu", folder) == 0);
  CHECK(profrt_is_recording() == 1);
  CHECK(profrt_start("cpu", "refused") == -1);
  work();
  profrt_stop();
  CHECK(profrt_is_recording() == 0);
}

static void twice(void) {
  hot_outside();
  record("first", hot_first);
  hot_outside();
  profrt_pause();
  record("second", hot_second);
  hot_outside();
}

static void briefly(void) { burn(10); }

static void often(void) {
  for (int round = 0; round < 50; ++round) record(NULL, briefly);
}

static pthread_barrier_t barrier;

static void meet(void) { pthread_barrier_wait(&barrier); }

static void* old_thread(void* argument) {
  void (*const steps[])(void) = {hot_outside, hot_first, hot_outside, hot_second};
  for (int step = 0; step < 4; ++step) {
    meet();
    steps[step]();
    meet();
  }
  return argument;
}

static void let_threads_step(void) {
  meet();
  meet();
}

static void old_threads(void) {
  pthread_t threads[2];
  pthread_barrier_init(&barrier, NULL, 3);
  for (int index = 0; index < 2; ++index) CHECK(pthread_create(&threads[index], NULL, old_thread, NULL) == 0);
  let_threads_step();
  record("first", let_threads_step);
  let_threads_step();
  record("second", let_threads_step);
  for (int index = 0; index < 2; ++index) pthread_join(threads[index], NULL);
}

/* As a server's workers do. One takes its signals with sigwait, and must get only the program's. */
static void* waits_for_signals(void* all) {
  int signal;
  for (int round = 0; round < 2; ++round) {
    CHECK(sigwait(all, &signal) == 0 && (signal == SIGUSR1 || signal == SIGUSR2));
    hot_child();
  }
  return NULL;
}

static void threads_that_block_signals(void) {
  sigset_t all, seen;
  pthread_t thread;
  CHECK(sigfillset(&all) == 0 && pthread_sigmask(SIG_SETMASK, &all, NULL) == 0);
  CHECK(pthread_create(&thread, NULL, waits_for_signals, &all) == 0);
  old_threads();
  CHECK(profrt_start("cpu", "third") == 0 && pthread_kill(thread, SIGUSR1) == 0);
  /* libc does this with the signal that brought the first tick. */
  CHECK(setgid(getgid()) == 0);
  CHECK(pthread_kill(thread, SIGUSR2) == 0 && pthread_join(thread, NULL) == 0);
  CHECK(pthread_sigmask(SIG_SETMASK, NULL, &seen) == 0 && sigismember(&seen, SIGVTALRM));
}

static volatile int is_done;

static void* spin_until_done(void* argument) {
  while (!is_done) STAY();
  return argument;
}

/* A thread's first sample can come while the starter is still setting its clock up. */
static void restarts_beside_busy_threads(void) {
  pthread_t threads[2];
  for (int index = 0; index < 2; ++index) CHECK(pthread_create(&threads[index], NULL, spin_until_done, NULL) == 0);
  record("first", hot_first);
  for (int round = 0; round < 30; ++round) {
    CHECK(profrt_start("cpu", "second") == 0);
    profrt_stop();
  }
  is_done = 1;
  for (int index = 0; index < 2; ++index) pthread_join(threads[index], NULL);
}

static void in_child(void (*work)(void)) {
  const pid_t child = fork();
  if (child == 0) {
    work();
    exit(0);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void child_with_own_recording(void) {
  CHECK(profrt_is_recording() == 1);
  hot_child();
  profrt_stop();
  record("second", hot_second);
}

static void fork_then_work(void) {
  in_child(child_with_own_recording);
  hot_first();
}

static void forking(void) {
  record("first", fork_then_work);
  in_child(hot_outside);
}

static void already_recording(void) {
  CHECK(profrt_is_recording() == 1);
  CHECK(profrt_start(NULL, "refused") == -1);
  profrt_region_begin("own");
  hot_first();
  profrt_region_end();
  profrt_stop();
  hot_outside();
  record("second", hot_second);
}

static void refusals(void) {
  CHECK(profrt_start("fast", NULL) == -1);
  CHECK(profrt_start("cpu", "a-file/folder") == -1);
  CHECK(profrt_is_recording() == 0);
  CHECK(profrt_start(NULL, NULL) == 0);
  hot_first();
}

int run(const char* name) {
  static const struct scenario scenarios[] = {{"twice", twice},
                                              {"often", often},
                                              {"old_threads", old_threads},
                                              {"threads_that_block_signals", threads_that_block_signals},
                                              {"restarts_beside_busy_threads", restarts_beside_busy_threads},
                                              {"forking", forking},
                                              {"already_recording", already_recording},
                                              {"refusals", refusals},
                                              {NULL, NULL}};
  return run_scenario(scenarios, name);
}

#ifndef PLUGIN
int main(int count, char** arguments) { return run(arguments[count - 1]); }
#endif
