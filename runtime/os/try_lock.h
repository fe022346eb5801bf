#pragma once

#include <atomic>

#include "runtime/os/backoff.h"

namespace profrt::os {

/// Holds a flag for a scope, if it can get it. It gives up after `timeout_ns`, so it cannot deadlock, not even against
/// the thread that a signal interrupted. Taking it is sequentially consistent, so that a thread that then reads another
/// flag meets one that does the two in the other order. Signal-safe.
class TryLock {
 public:
  explicit TryLock(std::atomic<bool>& flag, std::uint64_t timeout_ns = 0) noexcept : flag_(flag) {
    for (Backoff backoff; !(held_ = !flag.exchange(true)); backoff.sleep()) {
      if (backoff.slept_ns() >= timeout_ns) return;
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

}  // namespace profrt::os
