// Threads that are stuck, each in a function of its own. The argument says when the recording starts, and what follows:
//   late    it starts once they are stuck
//   user    the process changes user, after which one more thread gets stuck
//   crowd   none is stuck: four threads compute on one processor, and each prints its elapsed and CPU microseconds
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <profrt.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define STUCK(name, ...)                               \
  __attribute__((noinline)) void* name(void* unused) { \
    __VA_ARGS__;                                       \
    abort();                                           \
    return unused;                                     \
  }

static pthread_mutex_t accounts = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t audit = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t queue = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t both_hold_one;
static pthread_t first;
static int pipe_ends[2];
static int sockets[2];
static int named_pipe;
static int lock_file;
static pid_t child;
static char byte;
volatile long result;

static void lock_both(pthread_mutex_t* one, pthread_mutex_t* other) {
  pthread_mutex_lock(one);
  pthread_barrier_wait(&both_hold_one);
  result = pthread_mutex_lock(other);
}

STUCK(transfers, lock_both(&accounts, &audit))
STUCK(audits, lock_both(&audit, &accounts))
STUCK(awaits_work, pthread_mutex_lock(&queue); pthread_cond_wait(&has_work, &queue))
STUCK(joins, pthread_join(first, NULL))
// libc interrupts these two to change their thread's user.
STUCK(sleeps, while (sleep(1000) != 0) continue)
STUCK(polls, while (poll(&(struct pollfd){pipe_ends[0], POLLIN, 0}, 1, -1) < 0) continue)
STUCK(reads_pipe, result = read(pipe_ends[0], &byte, 1))
STUCK(reads_socket, result = read(sockets[0], &byte, 1))
STUCK(reads_named_pipe, result = read(named_pipe, &byte, 1))
STUCK(reaps, waitpid(child, NULL, 0))
STUCK(locks_file, flock(lock_file, LOCK_EX))
STUCK(comes_later, sleep(1001))

static long now_us(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

__attribute__((noinline)) void* computes(void* unused) {
  const long start = now_us(CLOCK_MONOTONIC);
  while (now_us(CLOCK_THREAD_CPUTIME_ID) < 250000) {
    for (int i = 0; i < 1000000; i++) result = i;
  }
  printf("%ld %ld\n", now_us(CLOCK_MONOTONIC) - start, now_us(CLOCK_THREAD_CPUTIME_ID));
  return unused;
}

static void keep_to_one_processor(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
}

static int crowd(void) {
  keep_to_one_processor();
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, computes, NULL);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  return 0;
}

__attribute__((noinline)) void lets_time_pass(void) {
  const long start = now_us(CLOCK_MONOTONIC);
  usleep(500000);
  printf("%ld\n", now_us(CLOCK_MONOTONIC) - start);
}

int main(int argc, char** argv) {
  const char* const how = argc > 1 ? argv[1] : "";
  if (strcmp(how, "crowd") == 0) return crowd();
  // So that most threads have not yet run when the user changes.
  if (strcmp(how, "user") == 0) keep_to_one_processor();
  if (pipe(pipe_ends) != 0 || socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0) return 1;
  if ((child = fork()) == 0) {
    close(pipe_ends[1]);
    _exit((int)read(pipe_ends[0], &byte, 1));
  }
  flock(open("lock", O_CREAT | O_RDONLY, 0644), LOCK_EX);
  lock_file = open("lock", O_RDONLY);
  mkfifo("fifo", 0600);
  named_pipe = open("fifo", O_RDWR);
  pthread_barrier_init(&both_hold_one, NULL, 2);
  pthread_create(&first, NULL, transfers, NULL);
  void* (*const others[])(void*) = {audits,       awaits_work, joins, sleeps,     reads_pipe,
                                    reads_socket, polls,       reaps, locks_file, reads_named_pipe};
  pthread_t thread;
  for (size_t i = 0; i < sizeof others / sizeof *others; i++) pthread_create(&thread, NULL, others[i], NULL);

  if (strcmp(how, "late") == 0) {
    usleep(200000);
    if (profrt_start("wall", NULL) != 0) return 1;
  } else if (strcmp(how, "user") == 0) {
    if (setuid(65534) != 0) return 1;
    pthread_create(&thread, NULL, comes_later, NULL);
  }
  lets_time_pass();
}
