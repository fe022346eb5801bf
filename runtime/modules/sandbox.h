#pragma once

#include <atomic>

namespace profrt::modules {

/// The host has asked libc's prctl for a seccomp filter, or for no new privileges, which comes just before one. Any
/// system call may then be fatal, even one that asks about filters, so those that only improve names are left out.
extern constinit std::atomic<bool> may_be_sandboxed;

/// Also sets it if the calling thread has a filter now, and there was none at an earlier call. Signal-safe.
void look_for_new_filter() noexcept;

}  // namespace profrt::modules
