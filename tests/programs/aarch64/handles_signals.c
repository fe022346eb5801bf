/* A handler that asks for its own stack runs while SVE registers are live, so its frame is larger than a ucontext. It
 * must find the frame on that stack, and the registers must come back as they were. */
#include "tests/hosts/host.h"

#include <arm_sve.h>
#include <sys/prctl.h>
#include <sys/time.h>

static char handler_stack[64 << 10];
static volatile int handled;

NOINLINE static void in_handler(int signal, siginfo_t* info, void* context) {
  CHECK(signal == SIGALRM && info->si_signo == signal);
  CHECK((char*)context > handler_stack && (char*)context < handler_stack + sizeof handler_stack);
  for (const double end = thread_seconds() + 0.02; thread_seconds() < end;) spin(10000);
  handled++;
}

NOINLINE static void with_vectors(void) {
  svuint64_t lanes = svindex_u64(0, 1);
  uint64_t rounds = 0;
  for (; handled < 15; rounds++) lanes = svadd_x(svptrue_b64(), lanes, 1);
  CHECK(!svptest_any(svptrue_b64(), svcmpne(svptrue_b64(), lanes, svindex_u64(rounds, 1))));
}

int main(void) {
  CHECK((prctl(PR_SVE_SET_VL, 256) & PR_SVE_VL_LEN_MASK) == 256);
  CHECK(sigaltstack(&(stack_t){handler_stack, 0, 4096}, NULL) == -1 && errno == ENOMEM);
  CHECK(sigaltstack(&(stack_t){handler_stack, 0, sizeof handler_stack}, NULL) == 0);
  CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = in_handler, .sa_flags = SA_SIGINFO | SA_ONSTACK},
                  NULL) == 0);
  CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 60000}, {0, 60000}}, NULL) == 0);
  with_vectors();
  CHECK(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL) == 0);
  say_ok();
}
