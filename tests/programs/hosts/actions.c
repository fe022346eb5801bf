// actions SCENE, where that is one of:
//   list           prints the signals for which the kernel has a handler, as /proc does
//   ignore-sigbus  ignores SIGBUS, works, and is sent one while it waits
//   reset LIBRARY  loads a library that holds the runtime, has it start, resets every handler and works
//   jump           leaves by siglongjmp a handler whose alternate stack lies above the target
//   exec COUNT     works for a moment and execs itself so many times, by a system call that no hook sees

#include "tests/hosts/host.h"

#include <dlfcn.h>
#include <poll.h>
#include <setjmp.h>
#include <sys/syscall.h>

static void list(void) {
  FILE* const status = fopen("/proc/self/status", "r");
  for (char line[256]; fgets(line, sizeof line, status) != NULL;) {
    if (strncmp(line, "SigCgt:\t", 8) == 0) fputs(line + 8, stdout);
  }
  exit(0);
}

static void ignore_sigbus(void) {
  timer_t timer;
  handle(SIGBUS, SIG_IGN, 0);
  work(0.05);
  CHECK(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGBUS}, &timer) == 0);
  CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 10000000}}, NULL) == 0);
  CHECK(poll(NULL, 0, 50) == 0);
}

static void reset(const char* library) {
  int (*const start)(const char*, const char*) = dlsym(dlopen(library, RTLD_NOW), "profrt_start");
  CHECK(start != NULL && start("cpu", NULL) == 0);
  work(0.05);
  for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
  work(0.05);
}

static void exec_again(char* self, int count) {
  char text[16];
  snprintf(text, sizeof text, "%d", count - 1);
  char* const arguments[] = {self, "exec", text, NULL};
  spin(count * 10007 % 300000);
  long call = SYS_execve;
  if (count > 0)
    __asm__ volatile("syscall" : "+a"(call) : "D"(self), "S"(arguments), "d"(environ) : "rcx", "r11", "memory");
  CHECK(count == 0);
}

static sigjmp_buf place;

static void jump_back(int signal) { siglongjmp(place, signal); }

NOINLINE static void raise_and_return(void) {
  if (sigsetjmp(place, 1) == 0) raise(SIGUSR1);
}

static void jump(void) {
  char stack[64 << 10];
  CHECK(sigaltstack(&(stack_t){stack, 0, sizeof stack}, NULL) == 0);
  handle(SIGUSR1, jump_back, SA_ONSTACK);
  raise_and_return();
  CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
}

int main(int count, char** arguments) {
  CHECK(count > 1);
  if (strcmp(arguments[1], "list") == 0) list();
  if (strcmp(arguments[1], "ignore-sigbus") == 0) ignore_sigbus();
  if (strcmp(arguments[1], "reset") == 0) reset(arguments[2]);
  if (strcmp(arguments[1], "jump") == 0) jump();
  if (strcmp(arguments[1], "exec") == 0) exec_again(arguments[0], atoi(arguments[2]));
  say_ok();
}
