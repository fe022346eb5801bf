/* Regions and labels that follow the work. The argument names a scenario. */
#include <profrt.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "burn.h"

HOT(hot_first)
HOT(hot_second)
HOT(hot_third)
HOT(hot_fourth)

static pthread_t start_thread(void* (*routine)(void*), void* argument) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, routine, argument) == 0);
  return thread;
}

static void labels(void) {
  char value[] = "ann";
  profrt_label("tenant", value);
  value[0] = 'x';
  profrt_region_begin("request");
  profrt_label("route", "/a");
  hot_first();
  profrt_region_end();
  profrt_label("tenant", "bob");
  hot_second();
  profrt_label("tenant", NULL);
  hot_third();
}

static void* take_over(void* context) {
  profrt_label("tenant", "pool");
  profrt_context_enter(context);
  profrt_context_release(context);
  hot_first();
  profrt_label("tenant", "inner");
  profrt_context_enter(NULL);
  hot_second();
  profrt_context_leave();
  profrt_context_leave();
  hot_third();
  return NULL;
}

static void handed_over(void) {
  profrt_region_begin("request");
  profrt_label("tenant", "ann");
  profrt_context* context = profrt_context_capture();
  profrt_label("tenant", "bob");
  profrt_region_end();
  pthread_join(start_thread(take_over, context), NULL);
  hot_fourth();
}

static ucontext_t home, contexts[2];
static profrt_fiber fibers[2];

static void in_fiber(int number) {
  profrt_region_begin(number == 0 ? "request" : "other");
  profrt_label("tenant", number == 0 ? "ann" : "bob");
  profrt_fiber_switch(NULL);
  swapcontext(&contexts[number], &home);
  number == 0 ? hot_first() : hot_second();
  profrt_fiber_switch(NULL);
}

static void* run_fibers(void* unused) {
  for (int number = 0; number < 2; ++number) {
    profrt_fiber_switch(&fibers[number]);
    swapcontext(&home, &contexts[number]);
  }
  return unused;
}

/* They begin on this thread, and end on another. */
static void moving_fibers(void) {
  static char stacks[2][64 << 10];
  for (int number = 0; number < 2; ++number) {
    getcontext(&contexts[number]);
    contexts[number].uc_stack = (stack_t){stacks[number], 0, sizeof stacks[number]};
    contexts[number].uc_link = &home;
    makecontext(&contexts[number], (void (*)(void))in_fiber, 1, number);
    profrt_fiber_init(&fibers[number], stacks[number], sizeof stacks[number]);
  }
  profrt_label("tenant", "pool");
  run_fibers(NULL);
  pthread_join(start_thread(run_fibers, NULL), NULL);
  hot_third();
}

static pthread_barrier_t barrier;

static void* idle_at_the_start(void* unused) {
  profrt_label("tenant", "bob");
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
  profrt_region_begin("other");
  hot_second();
  return unused;
}

static void started_late(void) {
  pthread_barrier_init(&barrier, NULL, 2);
  const pthread_t thread = start_thread(idle_at_the_start, NULL);
  profrt_region_begin("request");
  profrt_label("tenant", "ann");
  pthread_barrier_wait(&barrier);
  CHECK(profrt_start("cpu", NULL) == 0);
  pthread_barrier_wait(&barrier);
  hot_first();
  pthread_join(thread, NULL);
}

static void inheriting_fiber(void) {
  profrt_fiber fiber;
  profrt_region_begin("request");
  profrt_label("tenant", "ann");
  profrt_fiber_init(&fiber, NULL, 0);
  profrt_region_end();
  profrt_label("tenant", "bob");
  profrt_fiber_switch(&fiber);
  hot_first();
  profrt_fiber_switch(NULL);
  profrt_fiber_destroy(&fiber);
  hot_second();
}

static sigjmp_buf timeout;

static void time_out(int signal) { siglongjmp(timeout, signal); }

/* Most of these jumps are out of the middle of a call. */
static void jumps(void) {
  signal(SIGALRM, time_out);
  for (volatile int round = 0; round < 50; ++round) {
    if (sigsetjmp(timeout, 1) != 0) continue;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 200}}, NULL);
    for (;;) {
      profrt_region_begin("other");
      profrt_label("tenant", "bob");
      profrt_region_end();
    }
  }
  for (int round = 0; round < 100; ++round) profrt_region_end();
  profrt_region_begin("request");
  hot_first();
}

static void* volatile kept;

static void every_mode(void) {
  profrt_label("tenant", "ann");
  hot_first();
  kept = malloc(3 << 20);
  profrt_label("tenant", "bob");
  usleep(200000);
  kept = malloc(5 << 20);
}

/* Without the pages of files, of which the kernel maps in as many as it likes. */
static long resident_kib(void) {
  long pages = 0;
  long of_files = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  CHECK(file != NULL && fscanf(file, "%*d %ld %ld", &pages, &of_files) == 2 && fclose(file) == 0);
  return (pages - of_files) * (getpagesize() / 1024);
}

static void* one_request(void* name) {
  profrt_region_begin(name);
  profrt_label("request", name);
  return NULL;
}

/* Prints how much the memory grew over a million distinct names, some left behind by threads and fibers. */
static void endless_names(void) {
  long early_kib = 0;
  for (int number = 0; number < 1000000; ++number) {
    if (number == 100000) early_kib = resident_kib();
    char name[32];
    snprintf(name, sizeof name, "request %d", number);
    profrt_fiber* fiber = malloc(sizeof *fiber);
    profrt_fiber_init(fiber, name, sizeof name);
    profrt_fiber_switch(fiber);
    one_request(name);
    profrt_context_release(profrt_context_capture());
    profrt_fiber_switch(NULL);
    free(fiber);
    profrt_name_code((char*)4096 + number % 1000, 1, name);
    if (number % 200 == 0) pthread_join(start_thread(one_request, name), NULL);
  }
  printf("%ld\n", resident_kib() - early_kib);
}

/* Prints how much the memory grew over half a million allocations, each under a label of its own. */
static void endless_sites(void) {
  long early_kib = 0;
  for (int number = 0; number < 600000; ++number) {
    if (number == 100000) early_kib = resident_kib();
    char name[32];
    snprintf(name, sizeof name, "%d", number);
    profrt_label("request", name);
    kept = malloc(100);
    if (number != 5) free(kept);
  }
  printf("%ld\n", resident_kib() - early_kib);
}

static void one_region(void) {
  profrt_region_begin("request");
  profrt_region_end();
}

int run(const char* name) {
  static const struct scenario scenarios[] = {{"labels", labels},
                                              {"handed_over", handed_over},
                                              {"moving_fibers", moving_fibers},
                                              {"started_late", started_late},
                                              {"inheriting_fiber", inheriting_fiber},
                                              {"jumps", jumps},
                                              {"endless_sites", endless_sites},
                                              {"one_region", one_region},
                                              {"every_mode", every_mode},
                                              {"endless_names", endless_names},
                                              {NULL, NULL}};
  return run_scenario(scenarios, name);
}

#ifndef PLUGIN
int main(int count, char** arguments) { return run(arguments[count - 1]); }
#endif
