#pragma once

// Taking threads on and letting them go.

#include <csignal>

#include "runtime/process/state.h"

namespace profrt::process {

/// Registers the handlers for thread exit and fork. Once.
void watch_threads_and_forks() noexcept;

/// Samples the calling thread from now on, if there is room for it. Needs signals blocked; `mask` is the one that it
/// will go on with. In a signal handler, `restored` is the alternate stack that sigreturn will install. Signal-safe.
void adopt_this_thread(os::SignalSet& mask, stack_t* restored) noexcept;

/// Has every other thread adopt itself, or restart its clocks, the next time that a tick finds it running.
void invite_other_threads() noexcept;
[[nodiscard]] bool is_invitation(const siginfo_t& info) noexcept;

/// Restarts or stops the calling thread's clocks if they are out of date. Signal-safe.
void update_this_thread() noexcept;

}  // namespace profrt::process
