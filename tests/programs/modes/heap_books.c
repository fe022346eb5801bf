// Allocates and frees at random, in threads and child processes, and prints a line for each event:
//   NANOSECONDS PID + BLOCK BYTES SITE THREAD
//   NANOSECONDS PID - BLOCK
//   NANOSECONDS PID end
//   NANOSECONDS PID rest
// The argument is the seed. Processes take turns, and "rest" marks the middle of the rest after each. Some end by
// SIGKILL; with an odd seed, so does the first.
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SLOTS = 64, THREADS = 3, CHILDREN = 3, TURNS = 24, REST_US = 10000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void* slots[SLOTS];
static unsigned seed;
static unsigned steps_left;
static unsigned eagerness;

static unsigned below(unsigned limit) { return (unsigned)rand_r(&seed) / 7 % limit; }

// It allocates nothing, unlike a stream.
#define NOTE(pid, format, ...)                                                                              \
  do {                                                                                                      \
    struct timespec now;                                                                                    \
    clock_gettime(CLOCK_REALTIME, &now);                                                                    \
    char line[128];                                                                                         \
    const int length =                                                                                      \
        snprintf(line, sizeof line, "%ld%09ld %d " format "\n", now.tv_sec, now.tv_nsec, pid, __VA_ARGS__); \
    if (write(STDOUT_FILENO, line, length) != length) abort();                                              \
  } while (0)

#define SITE(name, call)                                                                     \
  __attribute__((noinline)) static void name(void** slot, size_t size, const char* thread) { \
    *slot = call;                                                                            \
    NOTE(getpid(), "+ %p %zu %s %s", *slot, size, #name, thread);                            \
  }

SITE(by_malloc, malloc(size))
SITE(by_calloc, calloc(size / 8, 8))
SITE(by_aligned_alloc, aligned_alloc(256, size))
SITE(by_realloc, realloc(*slot, size))

static void step(const char* thread) {
  void** const slot = &slots[below(SLOTS)];
  const size_t size = (size_t)4096 * (1 + below(200));
  if (*slot != NULL) NOTE(getpid(), "- %p", *slot);
  if (below(8) == 0) return by_realloc(slot, size, thread);
  free(*slot);
  *slot = NULL;
  void (*const sites[])(void**, size_t, const char*) = {by_malloc, by_calloc, by_aligned_alloc};
  if (below(4) < eagerness) sites[below(3)](slot, size, thread);
}

static void* work(void* name) {
  pthread_setname_np(pthread_self(), name);
  for (int goes_on = 1; goes_on; sched_yield()) {
    pthread_mutex_lock(&lock);
    goes_on = steps_left > 0;
    if (goes_on) --steps_left, step(name);
    pthread_mutex_unlock(&lock);
  }
  return NULL;
}

static void take_turn(void) {
  static char* const names[THREADS] = {"red", "green", "blue"};
  steps_left = 1 + below(300);
  eagerness = below(5);
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, names[i]);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

struct Child {
  pid_t pid;
  int orders;
  int answers;
};

static struct Child start_child(void) {
  int orders[2];
  int answers[2];
  if (pipe(orders) != 0 || pipe(answers) != 0) abort();
  const unsigned own_seed = below(1 << 20);
  const pid_t pid = fork();
  if (pid != 0) return (struct Child){pid, orders[1], answers[0]};
  seed = own_seed;
  for (char order; read(orders[0], &order, 1) == 1 && order == 'w';) {
    take_turn();
    if (write(answers[1], &order, 1) != 1) abort();
  }
  exit(0);
}

static void give_turn(const struct Child* child) {
  char answer;
  if (write(child->orders, "w", 1) != 1 || read(child->answers, &answer, 1) != 1) abort();
}

static void end_child(struct Child* child) {
  if (below(2) == 0 ? kill(child->pid, SIGKILL) != 0 : write(child->orders, "x", 1) != 1) abort();
  waitpid(child->pid, NULL, 0);
  NOTE(child->pid, "%s", "end");
  child->pid = 0;
}

static void rest(void) {
  usleep(REST_US / 2);
  NOTE(getpid(), "%s", "rest");
  usleep(REST_US / 2);
}

int main(int argc, char** argv) {
  const unsigned first_seed = seed = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
  struct Child children[CHILDREN] = {0};
  for (int turn = 0; turn < TURNS; turn++, rest()) {
    struct Child* const child = &children[below(CHILDREN)];
    if (below(3) == 0) {
      take_turn();
    } else if (child->pid != 0 && below(4) == 0) {
      end_child(child);
    } else {
      if (child->pid == 0) *child = start_child();
      give_turn(child);
    }
  }
  for (struct Child* child = children; child < children + CHILDREN; child++, rest()) {
    if (child->pid != 0) end_child(child);
  }
  take_turn();
  if (first_seed % 2 == 1) kill(getpid(), SIGKILL);
}
