#pragma once

#include <cstdint>

namespace profrt::sandbox {

/// Waits until every other thread has left the stretch of the runtime that it is in now: a signal handler, or the few
/// instructions between os::syscall's check and its call. A filter for all threads is then safe to install.
///
/// It watches them from outside, so that they pay nothing for it, and gives up after two seconds. Call it while the
/// calling thread is still free to make any call. Signal-safe.
void wait_for_other_threads() noexcept;
/// The same for one of them. False if it gave up.
bool wait_for_thread(std::uint32_t tid) noexcept;

}  // namespace profrt::sandbox
