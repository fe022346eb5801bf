#pragma once

// Signals' actions as the kernel has them, past our hooks and any sanitizer's. All of it is signal-safe.

#include <csignal>

#include "runtime/libc/process.h"
#include "runtime/os/signal_set.h"

namespace profrt::signals {

using Handler = void (*)(int, siginfo_t*, void*);

[[nodiscard]] inline bool may_change_action(int signal, const void* wanted, const void* before) noexcept {
  return os::may_call(SYS_rt_sigaction, signal, wanted, before, sizeof(os::SignalSet));
}

/// As sigaction, but it fails rather than make a call that a seccomp filter forbids.
inline int change_kernel_action(int signal, const struct sigaction* wanted, struct sigaction* before) noexcept {
  return may_change_action(signal, wanted, before) ? libc::direct_sigaction(signal, wanted, before) : -1;
}

inline bool set_kernel_action(int signal, const struct sigaction& action) noexcept {
  return change_kernel_action(signal, &action, nullptr) == 0;
}

inline bool set_disposition(int signal, sighandler_t disposition) noexcept {
  struct sigaction action{};
  action.sa_handler = disposition;
  return set_kernel_action(signal, action);
}

/// Sends a signal again, with its sender, to whichever of thread and process it was meant for.
inline bool resend(int signal, const siginfo_t& info) noexcept {
  const long thread = os::syscall(SYS_gettid);
  if (info.si_code == SI_TKILL)
    return os::syscall(SYS_rt_tgsigqueueinfo, os::syscall(SYS_getpid), thread, signal, &info) == 0;
  // Only a thread that names itself may forge a sender. The signal still goes to the whole process.
  return os::syscall(SYS_rt_sigqueueinfo, thread, signal, &info) == 0;
}

}  // namespace profrt::signals
