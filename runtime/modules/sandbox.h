#pragma once

#include <atomic>

namespace profrt::modules {

/// The host has asked libc's prctl for a seccomp filter, or for no new privileges, which comes just before one. Any
/// system call may then be fatal, even one that asks about filters, so those that only improve names are left out.
extern constinit std::atomic<bool> may_be_sandboxed;

}  // namespace profrt::modules
