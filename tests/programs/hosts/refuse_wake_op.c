// refuse_wake_op ANSWER COMMAND...: runs the command under a seccomp filter that allows every use of futex but one.

#include "tests/hosts/seccomp.h"

enum { WAKE_OP_PRIVATE = 5 | 128 };

int main(int count, char** arguments) {
  CHECK(count > 2);
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_futex, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
      BPF_JUMP(BPF_JMP | BPF_JEQ, WAKE_OP_PRIVATE, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, answer_named(arguments[1])),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  install_program(BY_PRCTL, (struct sock_fprog){COUNT(rules), rules});
  execv(arguments[2], arguments + 2);
  FAIL("exec");
}
