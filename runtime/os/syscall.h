#pragma once

// The runtime's own system calls. All of it is signal-safe.

#include <array>
#include <atomic>
#include <cerrno>
#include <concepts>

#include "runtime/arch/syscall.h"

namespace profrt::os {

struct SystemCall {
  long number = 0;
  std::array<long, 6> arguments{};
};

/// Null until the process has a seccomp filter. From then on it says whether the calling thread may make a call.
using CallCheck = bool(const SystemCall& call) noexcept;
// NOLINTNEXTLINE(misc-definitions-in-headers): GCC makes an inline variable a unique symbol, which stays global.
[[gnu::weak, gnu::visibility("hidden")]] constinit std::atomic<CallCheck*> call_check{nullptr};

// One copy for each count of arguments, and not one at each of the hundreds of places that make a call.
template <std::same_as<long>... Words>
[[gnu::noinline]] bool is_allowed(long number, Words... words) noexcept {
  CallCheck* const check = call_check.load(std::memory_order_acquire);
  return check == nullptr || check({number, {words...}});
}

template <std::same_as<long>... Words>
[[gnu::noinline]] long call_if_allowed(long number, Words... words) noexcept {
  if (call_check.load(std::memory_order_relaxed) != nullptr && !is_allowed(number, words...)) [[unlikely]]
    return -EPERM;
  return arch::syscall(number, words...);
}

/// Whether the filters let this call through. Arguments that are left out count as 0.
template <typename... Arguments>
[[nodiscard, gnu::always_inline]] inline bool may_call(long number, Arguments... arguments) noexcept {
  return is_allowed(number, arch::to_word(arguments)...);
}

/// Returns the kernel's result, a negative error number on failure. A call that a filter forbids, perhaps on pain of
/// death, is not made and gives -EPERM. Unlike libc's wrappers it leaves errno alone, is no cancellation point and
/// cannot be intercepted. A hook makes the host's own call with arch::syscall, so that the filter judges it.
template <typename... Arguments>
[[gnu::always_inline]] inline long syscall(long number, Arguments... arguments) noexcept {
  return call_if_allowed(number, arch::to_word(arguments)...);
}

}  // namespace profrt::os
