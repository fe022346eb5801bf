#pragma once

#include <atomic>

#include "runtime/arch/syscall.h"
#include "runtime/sys/time.h"

namespace profrt::sys {

/// Holds a flag for a scope, if it can get it. It gives up after `patience_ns`, so it cannot deadlock, not even against
/// the thread that a signal interrupted. Signal-safe.
class TryLock {
 public:
  explicit TryLock(std::atomic<bool>& flag, std::uint64_t patience_ns = 0) noexcept : flag_(flag) {
    constexpr timespec pause = {0, 100'000};
    for (std::uint64_t waited = 0; !(held_ = !flag.exchange(true, std::memory_order_acquire)); waited += to_ns(pause)) {
      if (waited >= patience_ns) return;
      arch::syscall(SYS_nanosleep, &pause, nullptr);
    }
  }
  ~TryLock() {
    if (held_) flag_.store(false, std::memory_order_release);
  }
  TryLock(const TryLock&) = delete;
  TryLock& operator=(const TryLock&) = delete;

  explicit operator bool() const noexcept { return held_; }

 private:
  std::atomic<bool>& flag_;
  bool held_ = false;
};

}  // namespace profrt::sys
