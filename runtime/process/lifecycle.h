#pragma once

// Starting and ending recordings, in the copy of the runtime that leads.

#include <cstdint>
#include <optional>

namespace profrt::process {

/// Sets the runtime up, and starts the recording that PROFRT asks for, if any. It runs at load, or earlier if a
/// constructor starts a thread.
void start_from_environment_once() noexcept;

/// profrt_start and profrt_stop.
int start_from_code(const char* mode, const char* folder) noexcept;
void stop() noexcept;
/// Ends the recording because a sandbox leaves no way to go on, and says so.
void stop_sampling() noexcept;

/// In the parent, before a fork of any kind. Signal-safe.
void note_fork() noexcept;

/// Waits for a start or a stop that is under way, and makes the next start wait for `allow_starts`. A start takes the
/// loader's locks, which would stay taken in a forked child, and arms clocks, which must not meet an exec. Signal-safe.
void hold_off_starts() noexcept;
void allow_starts() noexcept;

/// In a child with a copy of our memory, for which libc has run no atfork handler. Signal-safe.
void after_bare_fork() noexcept;

/// Brings the profile up to date and cuts off its unused end, because the image may be about to end. Recording can go
/// on, but slowly until `after_failed_exec`. Both are signal-safe.
void flush() noexcept;
void after_failed_exec() noexcept;
/// Flushes, and marks the profile as that of a process that has exited.
void note_exit() noexcept;
/// Tells a heap profile that a child of the process has died of a signal. Signal-safe.
void note_killed_child(std::uint32_t pid) noexcept;

/// Makes the profile's file, and lengthens it so that it needs no reopening. `user` is who the process will be for
/// good, if that is known. Both are signal-safe.
void before_losing_rights(std::optional<std::uint32_t> user = std::nullopt) noexcept;
/// Shortens the file again if it has stayed within reach.
void after_losing_rights() noexcept;

}  // namespace profrt::process
