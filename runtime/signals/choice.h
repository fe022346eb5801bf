#pragma once

// Which signal carries the samples.
//
// The kernel leaves two kinds. A handler on a signal that is ignored by default makes each one from elsewhere, such as
// for TCP urgent data, interrupt a call that it would have left alone. A signal that is fatal by default is sent to no
// program that does not expect it, but ends one that resets our handler. So the fatal kind serves where our hooks see
// every such reset, and the other kind where they do not, or once the host has found a way round them.

#include <array>
#include <csignal>
#include <span>

#include "runtime/os/signal_set.h"

namespace profrt::signals {

/// gdb passes all but SIGPWR silently.
constexpr std::array fatal_candidates = {SIGVTALRM, SIGPROF, SIGPWR};
constexpr std::array harmless_candidates = {SIGURG, SIGWINCH};

/// For a host that uses all of those. Two standard signals of one number merge while they are pending, so a sample
/// could swallow one of the host's; real-time signals queue.
inline constexpr int queued_signal = 61;

inline constexpr os::SignalSet all_candidates = [] {
  os::SignalSet all = os::set_of(queued_signal);
  for (const int signal : fatal_candidates) all |= os::set_of(signal);
  for (const int signal : harmless_candidates) all |= os::set_of(signal);
  return all;
}();

[[nodiscard]] constexpr bool is_ignored_by_default(int signal) noexcept {
  return signal == SIGURG || signal == SIGWINCH;
}

/// What the host does with the candidates.
struct HostsUse {
  os::SignalSet handled = 0;
  os::SignalSet ignored = 0;   ///< With SIG_IGN.
  os::SignalSet received = 0;  ///< One has come from elsewhere.
  os::SignalSet blocked = 0;   ///< In particular, and not along with every signal.
};

/// `current` unless another is better. It is 0 at first.
[[nodiscard]] constexpr int choose_signal(int current, bool has_hooks, HostsUse use) noexcept {
  const auto drawback = [&](int signal) {
    const os::SignalSet bit = os::set_of(signal);
    const bool is_ignored = (use.ignored & bit) != 0 && !is_ignored_by_default(signal);
    const bool is_received = (use.received & bit) != 0;
    const bool is_blocked = (use.blocked & bit) != 0;
    if (signal == queued_signal) return !is_ignored ? (is_blocked ? 2 : 1) : is_received ? 4 : 3;
    if ((use.handled & bit) != 0 || (is_received && !is_ignored)) return 5;
    return !is_ignored ? (is_blocked ? 2 : 0) : is_received ? 4 : 2;
  };
  int best = has_hooks || is_ignored_by_default(current) || current == queued_signal ? current : 0;
  const auto consider = [&](int signal) {
    if (best == 0 || drawback(signal) < drawback(best)) best = signal;
  };
  for (const int signal : has_hooks ? std::span<const int>(fatal_candidates) : harmless_candidates) consider(signal);
  consider(queued_signal);
  return best;
}

}  // namespace profrt::signals
