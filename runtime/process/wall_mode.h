#pragma once

// The thread that runs wall::Watcher: the only one that the runtime ever starts.

namespace profrt::process {

void start_watcher() noexcept;
/// Waits for the thread to end, if there is one.
void stop_watcher() noexcept;
/// In the child.
void restart_watcher_after_fork() noexcept;

}  // namespace profrt::process
