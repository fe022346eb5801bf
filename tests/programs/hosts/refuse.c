// refuse errno|kill|trap CALL[,CALL] COMMAND...: runs the command under a seccomp filter, as a container would.

#include "tests/hosts/seccomp.h"

int main(int count, char** arguments) {
  CHECK(count > 3);
  const unsigned answer = answer_named(arguments[1]);
  if (strstr(arguments[2], "perf_event_open") != NULL) refuse(BY_PRCTL, SYS_perf_event_open, answer);
  if (strstr(arguments[2], "timer_create") != NULL) refuse(BY_PRCTL, SYS_timer_create, answer);
  execv(arguments[3], arguments + 3);
  FAIL("exec: %m");
}
