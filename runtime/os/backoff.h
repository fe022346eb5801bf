#pragma once

#include <linux/futex.h>

#include <algorithm>
#include <cstdint>

#include "runtime/os/syscall.h"
#include "runtime/os/time.h"

namespace profrt::os {

/// Sleeps between tries, for longer as the wait goes on. Sleeping, unlike yielding, lets a thread of lower priority
/// finish what is waited for, and hundreds of waiters that all woke often would keep it from the processor.
/// Signal-safe.
class Backoff {
 public:
  [[gnu::noinline]] void sleep() noexcept {
    const std::uint64_t pause_ns = std::clamp<std::uint64_t>(slept_ns_, 20'000, 20'000'000);
    const timespec pause = {0, static_cast<long>(pause_ns)};
    // Far fewer seccomp filters forbid the second way.
    if (const int word = 0; os::syscall(SYS_nanosleep, &pause, nullptr) == -EPERM)
      os::syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, word, &pause);
    slept_ns_ += pause_ns;
  }

  [[nodiscard]] std::uint64_t slept_ns() const noexcept { return slept_ns_; }

 private:
  std::uint64_t slept_ns_ = 0;
};

}  // namespace profrt::os
