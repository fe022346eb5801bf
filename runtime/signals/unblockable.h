#pragma once

// A thread that another has armed has yet to make its mask virtual. It may block the sampling signal, as a server's
// workers do, or take it with sigwait. So its first tick comes by a signal that libc keeps for itself, and lets no
// program block or wait for.

#include "runtime/signals/kernel_action.h"

namespace profrt::signals {

/// Puts a handler in front of libc's, which passes signals from timers to `on_tick`, with every signal blocked. Returns
/// the signal, or 0 if it cannot serve, as before libc has started a second thread.
[[nodiscard]] int share_unblockable_signal(Handler on_tick) noexcept;

}  // namespace profrt::signals
