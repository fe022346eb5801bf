// bypasses HOW: resets every signal by a way round the hooks, while one thread works and others sleep.
//   HOW  dlsym, dlvsym, next or __sigaction; look-only, which resets nothing; or lookups, which only checks
//   what the loader finds
// With -DPLUGIN it is libbypasses.so, which must be on the program's run path.

#include "tests/hosts/host.h"

#include <dlfcn.h>
#include <poll.h>
#include <stdatomic.h>

#ifdef PLUGIN

void in_plugin(void) {}

void* find_next(const char* name) {
  void* volatile found = dlsym(RTLD_NEXT, name);
  return found;
}

#else

int __sigaction(int, const struct sigaction*, struct sigaction*);

static int channel[2];
static atomic_int sleepers, is_reset;

NOINLINE void* after_sleep(void* unused) {
  work(0.002);
  sleepers++;
  CHECK(poll(&(struct pollfd){channel[0], POLLIN, 0}, 1, -1) == 1);
  work(0.05);
  return unused;
}

static void* keep_busy(void* unused) {
  while (!is_reset) spin(1000);
  work(0.01);
  return unused;
}

static void* open_plugin(int flags) {
  void* const plugin = dlopen("libbypasses.so", RTLD_NOW | flags);
  CHECK(plugin != NULL);
  return plugin;
}

static void reset(const char* how) {
  void* const libc = dlopen("libc.so.6", RTLD_NOW);
  int (*change)(int, const struct sigaction*, struct sigaction*) = __sigaction;
  if (strcmp(how, "look-only") == 0) return CHECK(dlsym(libc, "signal") != NULL);
  if (strcmp(how, "dlsym") == 0) change = dlsym(libc, "sigaction");
  if (strcmp(how, "dlvsym") == 0) change = dlvsym(libc, "sigaction", "GLIBC_2.2.5");
  if (strcmp(how, "next") == 0) change = ((void* (*)(const char*))dlsym(open_plugin(0), "find_next"))("sigaction");
  for (int number = 1; number < SIGSYS; number++) change(number, &(struct sigaction){0}, NULL);
}

static void check_lookups(void) {
  void* (*const find_next)(const char*) = dlsym(open_plugin(RTLD_GLOBAL), "find_next");
  CHECK(dlsym(RTLD_NEXT, "in_plugin") != NULL && find_next("in_plugin") == NULL && dlerror() != NULL);
  // None of this is a way round the hooks, so a SIGURG still has no handler to interrupt a call.
  CHECK(dlsym(RTLD_DEFAULT, "sigaction") != NULL && dlerror() == NULL);
  timer_t timer;
  CHECK(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGURG}, &timer) == 0);
  CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 5000000}}, NULL) == 0);
  CHECK(poll(NULL, 0, 30) == 0);
}

int main(int count, char** arguments) {
  CHECK(count == 2 && pipe(channel) == 0);
  if (strcmp(arguments[1], "lookups") == 0) return check_lookups(), say_ok(), 0;
  const pthread_t threads[] = {start_thread(keep_busy, NULL), start_thread(after_sleep, NULL),
                               start_thread(after_sleep, NULL)};
  while (sleepers < 2) usleep(1000);
  reset(arguments[1]);
  is_reset = 1;
  CHECK(write(channel[1], "x", 1) == 1);
  work(0.01);
  for (size_t i = 0; i < COUNT(threads); i++) join_thread(threads[i]);
  say_ok();
}

#endif
