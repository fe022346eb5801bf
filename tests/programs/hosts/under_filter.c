// under_filter SCENE: does one thing under a seccomp filter that leaves the runtime short of a call.

#include "tests/hosts/seccomp.h"

#include <glob.h>
#include <sched.h>

#define KILL SECCOMP_RET_KILL_PROCESS

static volatile sig_atomic_t handled;

static void count_signal(int signal) { handled += signal == SIGBUS; }

static void* work_briefly(void* unused) {
  spin(20000000);
  return unused;
}

static void cut_profile_without(unsigned call, sighandler_t on_sigbus) {
  glob_t found;
  CHECK(glob("profrt-out/*.profrt", 0, NULL, &found) == 0);
  handle(SIGBUS, on_sigbus, 0);
  refuse(BY_PRCTL, call, KILL);
  CHECK(truncate(found.gl_pathv[0], 0) == 0);
  work_briefly(NULL);
}

/// Threads and posix_spawn are allowed.
static void forbid_fork(int is_seen) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_clone, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
      BPF_JUMP(BPF_JMP | BPF_JSET, CLONE_VM, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, KILL),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  install_program(is_seen ? BY_PRCTL : BY_INSTRUCTION, (struct sock_fprog){COUNT(rules), rules});
}

static void use_shell(void) {
  const char* const before = getenv("PROFRT");
  forbid_fork(1);
  CHECK(system("true") == 0 && pclose(popen("true", "r")) == 0 && getenv("PROFRT") == before);
}

static void set_alternate_stack(void) {
  refuse(BY_PRCTL, SYS_rt_sigprocmask, KILL);
  const stack_t wanted = use_alternate_stack(64 << 10, 0);
  stack_t stack;
  CHECK(sigaltstack((stack_t*)((char*)wanted.ss_sp - PAGE), NULL) == -1 && errno == EFAULT);
  CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_sp == wanted.ss_sp);
}

static void keep_sigbus_pending(int is_sent_first) {
  const unsigned calls[] = {SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo, SYS_tgkill};
  handle(SIGBUS, count_signal, 0);
  change_mask(SIG_BLOCK, only(SIGBUS));
  if (is_sent_first) raise(SIGBUS);
  install_filter(BY_PRCTL, calls, is_sent_first ? 3 : 2, KILL, SECCOMP_RET_ALLOW);
  if (!is_sent_first) raise(SIGBUS);
  work_briefly(NULL);
  CHECK(handled == 0);
  change_mask(SIG_UNBLOCK, only(SIGBUS));
  CHECK(handled == 1);
}

static void change_action_in_vfork_child(void) {
  refuse(BY_PRCTL, SYS_getpid, SECCOMP_RET_ERRNO | EPERM);
  const pid_t child = vfork();
  if (child == 0) signal(SAMPLE_SIGNAL, SIG_IGN), _exit(0);
  expect_success(child);
  CHECK(signal(SAMPLE_SIGNAL, SIG_DFL) == SIG_DFL);
}

static void exec_with_new_pids(char* self) {
  if (unshare(CLONE_NEWPID) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWPID) != 0) FAIL("no namespaces");
  refuse(BY_PRCTL, SYS_reboot, KILL);
  CHECK(execl(self, self, "fork", NULL) == 0);
}

static void fork_once(void) {
  const pid_t child = fork();
  if (child == 0) _exit(getpid() != 1);
  expect_success(child);
}

#define SCENE(name) if (strcmp(arguments[1], name) == 0)

int main(int count, char** arguments) {
  CHECK(count == 2);
  SCENE("cut-without-mmap") cut_profile_without(SYS_mmap, SIG_DFL);
  SCENE("cut-without-sigaction") cut_profile_without(SYS_rt_sigaction, SIG_IGN);
  SCENE("shell") use_shell();
  SCENE("unseen") forbid_fork(0), join_thread(start_thread(work_briefly, NULL));
  SCENE("alternate-stack") set_alternate_stack();
  SCENE("sigbus-before") keep_sigbus_pending(1);
  SCENE("sigbus-after") keep_sigbus_pending(0);
  SCENE("vfork") change_action_in_vfork_child();
  SCENE("new-pids") exec_with_new_pids(arguments[0]);
  SCENE("fork") fork_once();
  write_ok();
}
