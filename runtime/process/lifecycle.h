#pragma once

// Starting and ending recordings, in the copy of the runtime that leads.

namespace profrt::process {

/// Starts the recording that PROFRT asks for, if any. It runs at load, or earlier if a constructor starts a thread.
void start_from_environment_once() noexcept;

/// profrt_start and profrt_stop.
int start_from_code(const char* mode, const char* folder) noexcept;
void stop() noexcept;

/// Brings the profile's totals up to date and cuts off its unused end. Recording can go on. Signal-safe.
void wind_up() noexcept;
/// The same, and marks the profile as that of a process that has exited.
void note_exit() noexcept;

}  // namespace profrt::process
