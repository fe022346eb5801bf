// Handles the samples' signal and the one that they move to, and sends both to a busy thread and to itself.
// Right result: the handler gets each one that was sent, and no other.

#include "tests/hosts/own_signals.h"

NOINLINE void* hot_own_sample_signals(void* unused) {
  while (!is_finished) spin(20000);
  return unused;
}

int main(void) {
  const int signals[] = {SAMPLE_SIGNAL, NEXT_SAMPLE_SIGNAL};
  for (size_t i = 0; i < COUNT(signals); i++) own(signals[i]);
  exchange_signals(hot_own_sample_signals, signals, COUNT(signals));
  say_ok();
}
