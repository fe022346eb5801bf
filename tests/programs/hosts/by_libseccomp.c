// Confines itself with libseccomp, as file(1) does, and then works.

#include "tests/hosts/seccomp.h"

#include <seccomp.h>

NOINLINE void hot_by_libseccomp(void) { work(0.2); }

int main(void) {
  const int calls[] = {HOSTS_CALLS, SAMPLING_CALLS};
  const scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL);
  for (size_t i = 0; i < COUNT(calls); i++) CHECK(seccomp_rule_add(filter, SCMP_ACT_ALLOW, calls[i], 0) == 0);
  CHECK(seccomp_rule_add(filter, SCMP_ACT_ALLOW, SYS_prctl, 1, SCMP_A0(SCMP_CMP_EQ, PR_GET_NAME)) == 0);
  CHECK(seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1) == 0 && seccomp_load(filter) == 0);
  hot_by_libseccomp();
  write_ok();
  // What the filter forbids must still be fatal.
  return getppid();
}
