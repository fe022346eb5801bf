#include <doctest/doctest.h>

#include "runtime/signals/choice.h"

namespace profrt::signals {
namespace {

using os::set_of;

TEST_CASE("only where hooks see every reset do samples come by a signal that is fatal by default") {
  CHECK(choose_signal(0, true, {}) == SIGVTALRM);
  CHECK(choose_signal(0, false, {}) == SIGURG);
  CHECK(choose_signal(SIGURG, false, {.ignored = os::all_signals}) == SIGURG);
}

TEST_CASE("samples leave a signal that the host handles, ignores or is sent") {
  const os::SignalSet first = set_of(SIGVTALRM);
  for (const HostsUse use : {HostsUse{.handled = first}, HostsUse{.ignored = first}, HostsUse{.received = first}}) {
    CHECK(choose_signal(SIGVTALRM, true, use) == SIGPROF);
  }
  CHECK(choose_signal(SIGURG, false, {.received = set_of(SIGURG)}) == SIGWINCH);
}

TEST_CASE("samples leave a fatal signal once the hooks can be bypassed") {
  CHECK(choose_signal(SIGVTALRM, false, {}) == SIGURG);
}

TEST_CASE("samples leave a signal that is blocked in particular, unless all are") {
  CHECK(choose_signal(SIGVTALRM, true, {.blocked = set_of(SIGVTALRM)}) == SIGPROF);
  CHECK(choose_signal(SIGVTALRM, true, {.blocked = os::all_signals}) == SIGVTALRM);
}

TEST_CASE("samples stay on a signal that is as good as any") { CHECK(choose_signal(SIGPWR, true, {}) == SIGPWR); }

TEST_CASE("samples share no standard signal with a handler, since they would merge") {
  for (const bool has_hooks : {false, true}) {
    CHECK(choose_signal(0, has_hooks, {.handled = os::all_signals}) == queued_signal);
  }
  CHECK(choose_signal(0, true, {.handled = ~set_of(queued_signal), .ignored = set_of(queued_signal)}) == queued_signal);
}

TEST_CASE("where all are ignored, samples take one that nobody has sent") {
  CHECK(choose_signal(queued_signal, true, {.ignored = os::all_signals}) == SIGVTALRM);
  CHECK(choose_signal(SIGVTALRM, true, {.ignored = os::all_signals, .received = set_of(SIGVTALRM)}) == SIGPROF);
}

}  // namespace
}  // namespace profrt::signals
