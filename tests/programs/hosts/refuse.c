// refuse errno|kill|trap CALL[,CALL] COMMAND...: runs the command under a seccomp filter, as a container would.

#include "tests/hosts/seccomp.h"

int main(int count, char** arguments) {
  CHECK(count > 3);
  const unsigned answer = strcmp(arguments[1], "kill") == 0   ? SECCOMP_RET_KILL_PROCESS
                          : strcmp(arguments[1], "trap") == 0 ? SECCOMP_RET_TRAP
                                                              : SECCOMP_RET_ERRNO | EPERM;
  if (strstr(arguments[2], "perf_event_open") != NULL) refuse(SYS_perf_event_open, answer);
  if (strstr(arguments[2], "timer_create") != NULL) refuse(SYS_timer_create, answer);
  execv(arguments[3], arguments + 3);
  FAIL("exec: %m");
}
