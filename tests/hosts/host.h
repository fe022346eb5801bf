#pragma once

// What the hosts share. A host is an awkward but correct program that checks itself: it prints "ok" and nothing else
// if it was not harmed. It does its work under a function named hot_ and the name of its file.

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

/// The CPU time that a host works for in all. The variable of the same name changes it.
#define WORK_SECONDS work_seconds
static double work_seconds = 0.4;

__attribute__((constructor(101))) static void read_work_seconds(void) {
  const char* text = getenv("WORK_SECONDS");
  if (text != NULL) work_seconds = atof(text);
}

#define FAIL(...) (printf(__VA_ARGS__), putchar('\n'), fflush(stdout), _exit(1))
#define CHECK(condition) ((condition) ? (void)0 : (void)FAIL("line %d: not so: %s (errno: %m)", __LINE__, #condition))
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { PAGE = 4096 };

// The signal that carries samples, and the one that they move to. The tests also build hosts in which the runtime's
// hooks are out of libraries' sight, and there it picks others.
#ifdef HOOKS_ARE_HIDDEN
enum { SAMPLE_SIGNAL = SIGURG, NEXT_SAMPLE_SIGNAL = SIGWINCH };
#else
enum { SAMPLE_SIGNAL = SIGVTALRM, NEXT_SAMPLE_SIGNAL = SIGPROF };
#endif

static inline double seconds_on(clockid_t clock) {
  struct timespec now;
  CHECK(clock_gettime(clock, &now) == 0);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

static inline double thread_seconds(void) { return seconds_on(CLOCK_THREAD_CPUTIME_ID); }
static inline double process_seconds(void) { return seconds_on(CLOCK_PROCESS_CPUTIME_ID); }

/// Takes about a nanosecond a step, and uses no stack.
ALWAYS_INLINE void spin(long steps) {
  for (unsigned long x = 1; steps > 0; steps--) {
    x = x * 6364136223846793005UL + 1;
    __asm__ volatile("" : "+r"(x));
  }
}

/// Uses this much CPU time, nearly all of it in user code.
ALWAYS_INLINE void work(double seconds) {
  // On a busy machine, a thread that keeps reading its CPU clock is switched out between ticks, and sees next to none.
  const double end = thread_seconds() + seconds;
  for (double left = seconds; left > 0; left = end - thread_seconds()) spin(10000 + (long)(left * 2e8));
}

static inline pthread_t start_thread(void* (*routine)(void*), void* argument) {
  pthread_t thread;
  CHECK((errno = pthread_create(&thread, NULL, routine, argument)) == 0);
  return thread;
}

static inline void* join_thread(pthread_t thread) {
  void* result;
  CHECK((errno = pthread_join(thread, &result)) == 0);
  return result;
}

static inline void expect_success(pid_t child) {
  int status;
  CHECK(child > 0 && waitpid(child, &status, 0) == child);
  if (status != 0) FAIL("a child ended with wait status %#x", status);
}

static inline void expect_death_by(int signal, pid_t child) {
  int status;
  CHECK(child > 0 && waitpid(child, &status, 0) == child);
  if (!WIFSIGNALED(status) || WTERMSIG(status) != signal) FAIL("wait status %#x, and not signal %d", status, signal);
}

/// Memory with an inaccessible page just below it.
static inline char* guarded_memory(size_t size) {
  char* map = (char*)mmap(NULL, PAGE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(map != MAP_FAILED && mprotect(map, PAGE, PROT_NONE) == 0);
  return map + PAGE;
}

static inline stack_t use_alternate_stack(size_t size, int flags) {
  const stack_t stack = {guarded_memory(size), flags, size};
  CHECK(sigaltstack(&stack, NULL) == 0);
  return stack;
}

static inline int lies_on(stack_t stack, const volatile void* address) {
  return (uintptr_t)address - (uintptr_t)stack.ss_sp < stack.ss_size;
}

static inline void handle(int signal, void (*handler)(int), int flags) {
  struct sigaction action;
  memset(&action, 0, sizeof action);
  action.sa_handler = handler;
  action.sa_flags = flags;
  CHECK(sigaction(signal, &action, NULL) == 0);
}

/// All but SIGKILL, SIGSTOP and those that libc keeps for itself.
static inline int can_be_handled(int signal) {
  return signal != SIGKILL && signal != SIGSTOP && (signal <= SIGSYS || signal >= SIGRTMIN);
}

static inline sigset_t only(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  return set;
}

static inline sigset_t every_signal(void) {
  sigset_t set;
  sigfillset(&set);
  return set;
}

static inline void change_mask(int how, sigset_t signals) { CHECK(pthread_sigmask(how, &signals, NULL) == 0); }

#ifdef __GLIBC__
/// Sets the mask by setcontext, which makes the system call itself.
__attribute__((unused)) static void block_unseen(sigset_t signals) {
  ucontext_t context;
  volatile int turns = 0;
  getcontext(&context);
  context.uc_sigmask = signals;
  turns = turns + 1;
  if (turns == 1) setcontext(&context);
}
#else
/// musl has no setcontext, but its siglongjmp also makes the system call itself.
__attribute__((unused)) static void block_unseen(sigset_t signals) {
  sigjmp_buf place;
  if (sigsetjmp(place, 1) != 0) return;
  // The mask is the first word that sigsetjmp saves there.
  memcpy(place->__ss, &signals, sizeof(uint64_t));
  siglongjmp(place, 1);
}

static inline void closefrom(int lowest) {
  for (int descriptor = lowest; descriptor < 1024; descriptor++) close(descriptor);
}
#endif

static inline int is_blocked(int signal) {
  sigset_t mask;
  CHECK(pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0);
  return sigismember(&mask, signal);
}

static inline void expect_nothing_pending(void) {
  sigset_t pending;
  CHECK(sigpending(&pending) == 0);
  for (int signal = 1; signal < NSIG; signal++) {
    if (sigismember(&pending, signal) == 1) FAIL("signal %d (%s) is pending", signal, strsignal(signal));
  }
}

static inline void say_ok(void) {
  puts("ok");
  fflush(stdout);
}
