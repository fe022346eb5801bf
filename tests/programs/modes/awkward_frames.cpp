// Sleeps in frames whose rbp the prologue does not give away: a cold part, and functions that were reached by a jump.
#include <unistd.h>

#include <stdexcept>

#define FRAME extern "C" [[gnu::noinline, gnu::noclone]]

static volatile int size = 100;
static char* volatile escaped;

static void nap() { usleep(250'000); }
/// After a call, keeps it from being a jump.
static void stay() { asm volatile(""); }

FRAME void throws() {
  if (size != 0) throw std::runtime_error("expected");
}

FRAME void in_catch() {
  try {
    throws();
  } catch (const std::runtime_error&) {
    nap();
  }
  stay();
}

FRAME void of_varying_size(int bytes) {
  escaped = static_cast<char*>(__builtin_alloca(bytes));
  nap();
}

FRAME void large(int) {
  char buffer[8192];
  escaped = buffer;
  nap();
  escaped = nullptr;
}

FRAME void jumps_to_varying(int bytes) { of_varying_size(bytes + 1); }
FRAME void jumps_to_large(int bytes) { large(bytes + 1); }

FRAME void caller_a() { in_catch(), stay(); }
FRAME void caller_b() { jumps_to_varying(size), stay(); }
FRAME void caller_c() { jumps_to_large(size), stay(); }
FRAME void caller_d() { of_varying_size(size * 50), stay(); }

/// Leaves a return address in every word of the stack that the next call will take.
FRAME void litter() {
  void* volatile words[2000];
  for (void* volatile& word : words) word = __builtin_return_address(0);
}

int main() {
  caller_a();
  caller_b();
  caller_c();
  litter();
  caller_d();
}
