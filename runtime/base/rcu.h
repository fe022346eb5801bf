#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace profrt::base {

/// Read-copy-update: tells a writer when nobody can still be using an object that it has unpublished.
///
/// Protocol: a reader counts itself in, then loads the published pointer. A writer replaces the pointer, then waits
/// until it has seen each count at zero. Both are sequentially consistent, so a reader that the writer did not see has
/// the new pointer. The counts are spread over cache lines by the reader's stack address. Zeroed memory has no readers.
/// All of it is signal-safe, and none of it waits.
class Rcu {
 public:
  class ReadLock {
   public:
    explicit ReadLock(Rcu& rcu) noexcept
        : count_(rcu.stripes_[(reinterpret_cast<std::uintptr_t>(this) >> 16) * 0x9e3779b97f4a7c15 >> 58].readers) {
      count_.fetch_add(1);
    }
    ~ReadLock() { count_.fetch_sub(1, std::memory_order_release); }
    ReadLock(const ReadLock&) = delete;
    ReadLock& operator=(const ReadLock&) = delete;

   private:
    std::atomic<std::int32_t>& count_;
  };

  /// Begins after the pointer was replaced. Zeroed memory is one that is over.
  class GracePeriod {
   public:
    void begin() noexcept { unseen_ = ~std::uint64_t{0}; }

    /// Whether every reader from before `begin` has left.
    [[nodiscard]] bool is_over(const Rcu& rcu) noexcept {
      for (std::uint64_t rest = unseen_; rest != 0; rest &= rest - 1) {
        const int stripe = __builtin_ctzll(rest);
        if (rcu.stripes_[stripe].readers.load() <= 0) unseen_ &= ~(std::uint64_t{1} << stripe);
      }
      return unseen_ == 0;
    }

   private:
    std::uint64_t unseen_ = 0;
  };

  /// In a forked child, where the readers are gone.
  void after_fork() noexcept {
    for (Stripe& stripe : stripes_) {
      if (stripe.readers.load(std::memory_order_relaxed) != 0) stripe.readers = 0;
    }
  }

 private:
  struct alignas(64) Stripe {
    std::atomic<std::int32_t> readers{0};
  };

  std::array<Stripe, 64> stripes_{};
};

}  // namespace profrt::base
