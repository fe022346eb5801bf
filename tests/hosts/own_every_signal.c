// Handles every signal, and sends each to a busy thread and to itself; then those that could carry samples.
// Right result: the handler gets each one that was sent, and no other.

#include "tests/hosts/own_signals.h"

NOINLINE void* hot_own_every_signal(void* unused) {
  while (!is_finished) spin(20000);
  return unused;
}

int main(void) {
  int signals[NSIG + 200];
  size_t count = 0;
  for (int signal = 1; signal < NSIG; signal++) {
    if (can_be_handled(signal)) own(signals[count++] = signal);
  }
  const size_t once_each = count;
  for (; count < once_each + 200; count++) signals[count] = count % 2 ? SAMPLE_SIGNAL : NEXT_SAMPLE_SIGNAL;
  exchange_signals(hot_own_every_signal, signals, count);
  say_ok();
}
