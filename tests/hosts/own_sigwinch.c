// Handles SIGWINCH, and sends it to a busy thread and to itself.
// Right result: the handler gets each one that was sent, and no other.

#include "tests/hosts/own_signals.h"

NOINLINE void* hot_own_sigwinch(void* unused) {
  while (!is_finished) spin(20000);
  return unused;
}

int main(void) {
  const int signal = SIGWINCH;
  own(signal);
  exchange_signals(hot_own_sigwinch, &signal, 1);
  say_ok();
}
