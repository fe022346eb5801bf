#pragma once

// Signal masks as the kernel has them. All of it is signal-safe.

#include <csignal>
#include <cstdint>

#include "runtime/os/syscall.h"

namespace profrt::os {

/// Bit N - 1 stands for signal N.
using SignalSet = std::uint64_t;

inline constexpr int last_signal = 64;
inline constexpr SignalSet all_signals = ~SignalSet{0};

[[nodiscard]] constexpr SignalSet set_of(int signal) noexcept { return SignalSet{1} << (signal - 1); }

/// Whether a thread with this mask is in the midst of the runtime's work, or for a moment of libc's.
[[nodiscard]] constexpr bool is_runtimes_mask(SignalSet mask) noexcept {
  return (mask | set_of(SIGKILL) | set_of(SIGSTOP) | set_of(SIGBUS) | set_of(SIGSTKFLT)) == all_signals;
}

/// The part of libc's larger set that the kernel looks at.
[[nodiscard]] inline unsigned long& bits(sigset_t& set) noexcept { return *reinterpret_cast<unsigned long*>(&set); }
[[nodiscard]] inline SignalSet bits(const sigset_t& set) noexcept {
  return *reinterpret_cast<const unsigned long*>(&set);
}

/// Returns the mask as it was.
inline SignalSet change_mask(int how, SignalSet signals) noexcept {
  SignalSet before = 0;
  os::syscall(SYS_rt_sigprocmask, how, &signals, &before, sizeof signals);
  return before;
}

[[nodiscard]] inline SignalSet current_mask() noexcept { return change_mask(SIG_BLOCK, 0); }

[[nodiscard]] inline SignalSet pending_signals() noexcept {
  SignalSet pending = 0;
  os::syscall(SYS_rt_sigpending, &pending, sizeof pending);
  return pending;
}

/// Takes one pending signal of the set, if there is one, without running its handler.
inline bool take_pending(SignalSet signals, siginfo_t* info = nullptr) noexcept {
  const timespec no_wait{};
  return os::syscall(SYS_rt_sigtimedwait, &signals, info, &no_wait, sizeof signals) > 0;
}

/// Blocks every signal for a scope but SIGBUS, which a write to a profile may raise, and which our handler defers if
/// it was sent. `mask` is what the thread has afterwards, and may be changed.
struct SignalsBlocked {
  SignalsBlocked() noexcept {
    const SignalSet signals = all_signals & ~set_of(SIGBUS);
    is_in_force = os::syscall(SYS_rt_sigprocmask, SIG_BLOCK, &signals, &mask, sizeof signals) == 0;
  }
  ~SignalsBlocked() {
    if (is_in_force) change_mask(SIG_SETMASK, mask);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

  SignalSet mask = 0;
  bool is_in_force;  ///< False if a seccomp filter forbids it.
};

}  // namespace profrt::os
