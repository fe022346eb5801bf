#pragma once

#include "tests/hosts/host.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum Installer { BY_PRCTL, BY_SECCOMP, FOR_ALL_THREADS, BY_INSTRUCTION };

static inline void install_program(enum Installer installer, struct sock_fprog filter) {
  CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  long result = SYS_seccomp;
  if (installer == BY_PRCTL) {
    result = prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
  } else if (installer == BY_INSTRUCTION) {
#ifdef __aarch64__
    __asm__ volatile("mov x8, %0; mov x0, %1; mov x1, 0; mov x2, %2; svc 0; mov %0, x0"
                     : "+r"(result)
                     : "i"(SECCOMP_SET_MODE_FILTER), "r"(&filter)
                     : "x0", "x1", "x2", "x8", "memory");
#else
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(SECCOMP_SET_MODE_FILTER), "S"(0), "d"(&filter)
                     : "rcx", "r11", "memory");
#endif
  } else {
    const unsigned flags = installer == FOR_ALL_THREADS ? SECCOMP_FILTER_FLAG_TSYNC : 0;
    // libseccomp asks like this whether the kernel knows a flag.
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, NULL) == -1 && errno == EFAULT);
    result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter);
  }
  CHECK(result == 0);
}

/// From now on, this thread and all that it starts get `listed`, a SECCOMP_RET_ value, for the calls in the list, and
/// `others` for the rest.
static inline void install_filter(enum Installer installer, const unsigned* calls, size_t count, unsigned listed,
                                  unsigned others) {
  struct sock_filter rules[count + 3];
  rules[0] = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr));
  for (size_t i = 0; i < count; i++)
    rules[i + 1] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, calls[i], count - i, 0);
  rules[count + 1] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, others);
  rules[count + 2] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, listed);
  install_program(installer, (struct sock_fprog){count + 3, rules});
}

static inline void refuse(enum Installer installer, unsigned call, unsigned answer) {
  install_filter(installer, &call, 1, answer, SECCOMP_RET_ALLOW);
}

static inline unsigned answer_named(const char* name) {
  if (strcmp(name, "kill") == 0) return SECCOMP_RET_KILL_PROCESS;
  return strcmp(name, "trap") == 0 ? SECCOMP_RET_TRAP : SECCOMP_RET_ERRNO | EPERM;
}

#define ALLOW_ONLY(installer, answer, ...)                                         \
  do {                                                                             \
    const unsigned allowed[] = {__VA_ARGS__};                                      \
    install_filter(installer, allowed, COUNT(allowed), SECCOMP_RET_ALLOW, answer); \
  } while (0)

/// What a host needs to allocate, print and end, and to wait for its threads.
#define HOSTS_CALLS SYS_write, SYS_exit, SYS_exit_group, SYS_futex, SYS_brk, SYS_mmap, SYS_munmap, SYS_madvise
/// Without these, nothing can be sampled.
#define SAMPLING_CALLS SYS_rt_sigreturn, SYS_rt_sigprocmask, SYS_clock_gettime, SYS_mmap

/// As say_ok, but stdio would make calls of its own.
static inline void write_ok(void) { CHECK(write(1, "ok\n", 3) == 3); }
