#pragma once

#include <array>
#include <csignal>
#include <cstdint>
#include <vector>

#include "tests/unit/runtime/stepper.h"

namespace profrt::tests {

/// Compares walks with the true chain of calls, which a CPU's stepper keeps. It allocates nothing meanwhile, since the
/// work may be inside malloc.
class Oracle {
 public:
  struct Call {
    std::uintptr_t pc;
    std::uintptr_t slot;  ///< For the stepper, to tell when the call has ended.
  };

  /// `outer` has the callers of the work, innermost first.
  Oracle(Unwinder& unwinder, const Addresses& outer);

  void check(const mcontext_t& context);
  [[nodiscard]] Tally finish();

  std::vector<Call> chain;  ///< Outermost first.

 private:
  struct Miss {
    std::uintptr_t pc = 0;
    bool is_wrong = false;
    std::size_t count = 0;
  };

  void note(Miss miss);

  Unwinder& unwinder_;
  unwind::Trace trace_;
  Tally tally_;
  std::array<Miss, 256> misses_;
};

/// Runs `on_trap` for SIGTRAP on a stack of its own. That leaves stale return addresses where they are, as a sample
/// does.
void handle_traps(void (*on_trap)(int, siginfo_t*, void*));
void handle(int signal, void (*handler)(int, siginfo_t*, void*), int flags = 0);

}  // namespace profrt::tests
