// Sets every signal to its default, or to be ignored, over and over, with signal and with sigaction.
// Right result: each call returns what the one before it set.

#include "tests/hosts/host.h"

NOINLINE void hot_reset_handlers(double seconds) { work(seconds); }

int main(void) {
  for (int round = 0; round < 8; round++) {
    const sighandler_t wanted = round % 2 ? SIG_IGN : SIG_DFL, before = round % 2 ? SIG_DFL : SIG_IGN;
    for (int number = 1; number < NSIG; number++) {
      if (!can_be_handled(number)) {
        CHECK(signal(number, wanted) == SIG_ERR && errno == EINVAL);
      } else if (round % 4 < 2) {
        CHECK(signal(number, wanted) == before || round == 0);
      } else {
        handle(number, wanted, 0);
      }
    }
    hot_reset_handlers(WORK_SECONDS / 8);
  }
  say_ok();
}
