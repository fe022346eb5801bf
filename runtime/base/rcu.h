#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace profrt::base {

/// Read-copy-update: tells a writer when nobody can still be using an object that it has unpublished.
///
/// Protocol: a reader counts itself in, then loads the published pointer. A writer replaces the pointer, then waits
/// until it has seen each count at zero. Both are sequentially consistent, so a reader that the writer did not see has
/// the new pointer. The counts are spread over cache lines by the reader's stack address. There are two sets of them,
/// and the writer sends new readers to the one that it has seen empty. So it gets through even if it is always a reader
/// itself when it looks. Zeroed memory has no readers. All of it is signal-safe, and none of it waits.
class Rcu {
 public:
  class ReadLock {
   public:
    explicit ReadLock(Rcu& rcu) noexcept
        : count_(rcu.stripes_[(reinterpret_cast<std::uintptr_t>(this) >> 16) * 0x9e3779b97f4a7c15 >> 58]
                     .readers[rcu.phase_.load(std::memory_order_relaxed)]) {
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
    void begin() noexcept { unseen_.fill(~std::uint64_t{0}); }

    /// Whether every reader from before `begin` has left.
    [[nodiscard]] bool is_over(Rcu& rcu) noexcept {
      for (const std::uint8_t phase : {0, 1}) {
        for (std::uint64_t rest = unseen_[phase]; rest != 0; rest &= rest - 1) {
          const int stripe = __builtin_ctzll(rest);
          if (rcu.stripes_[stripe].readers[phase].load() <= 0) unseen_[phase] &= ~(std::uint64_t{1} << stripe);
        }
      }
      if ((unseen_[0] == 0) != (unseen_[1] == 0)) rcu.phase_.store(unseen_[0] == 0 ? 0 : 1, std::memory_order_relaxed);
      return (unseen_[0] | unseen_[1]) == 0;
    }

   private:
    std::array<std::uint64_t, 2> unseen_{};
  };

  /// In a forked child, where the readers are gone.
  void after_fork() noexcept {
    for (Stripe& stripe : stripes_) {
      for (std::atomic<std::int32_t>& count : stripe.readers) {
        if (count.load(std::memory_order_relaxed) != 0) count = 0;
      }
    }
  }

 private:
  struct alignas(64) Stripe {
    std::array<std::atomic<std::int32_t>, 2> readers{};
  };

  std::array<Stripe, 64> stripes_{};
  std::atomic<std::uint8_t> phase_{0};
};

}  // namespace profrt::base
