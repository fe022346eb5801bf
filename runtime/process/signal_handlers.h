#pragma once

namespace profrt::process {

/// Whether the host and its libraries reach our definitions of the functions that can reset a handler. The hooks
/// define it, since only they know their own addresses.
[[nodiscard]] bool are_signal_hooks_in_effect() noexcept;

/// Installs the handlers that every recording needs. Once is enough.
void start_routing_signals() noexcept;

/// Leaves to the kernel the signals that the host ignores and that samples have moved away from. Signal-safe.
void release_unused_signals() noexcept;

/// Call before the host gets a way round the hooks, by which it could reset our handler. On return, no thread's clocks
/// send a signal that would then be fatal, unless the host has left no other or PROFRT_SIGNAL names it.
void leave_fatal_signals() noexcept;

/// Takes back the samples that wait for the calling thread, whose clocks have stopped. Needs signals blocked.
/// Signal-safe.
void discard_pending_samples() noexcept;

}  // namespace profrt::process
