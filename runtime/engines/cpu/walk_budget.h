#pragma once

#include <algorithm>
#include <cstdint>

namespace profrt::cpu {

/// Keeps one thread's walks to a small share of its time. A walk of a very deep stack can outlast the sampling period,
/// and the thread would then do nothing else. Times are the thread's CPU time.
class WalkBudget {
 public:
  /// If not, the signal's weight goes to the last stack again. That is fair only while the stack is about as deep, so
  /// any other is walked as soon as the thread has had a turn.
  [[nodiscard]] bool allows_walk(std::uint64_t now_ns, std::uintptr_t sp) const noexcept {
    return std::max(now_ns, last_walk_ns_) - last_walk_ns_ >= (is_as_deep(sp) ? long_pause_ns_ : short_pause_ns_);
  }

  /// Whether the last walk was dear.
  [[nodiscard]] bool is_strained() const noexcept { return last_excess_ns_ != 0; }

  void spend(std::uint64_t now_ns, std::uintptr_t sp, std::uint64_t cost_ns) noexcept {
    const std::uint64_t excess_ns = cost_ns > free_ns ? cost_ns - free_ns : 0;
    // A cost that does not recur, such as a module's first look-up or the way down a recursion, must not thin out the
    // samples after it.
    const std::uint64_t recurring_ns = is_as_deep(sp) ? std::min(excess_ns, last_excess_ns_) : 0;
    long_pause_ns_ = std::max(share * recurring_ns, 2 * excess_ns);
    short_pause_ns_ = 2 * excess_ns;
    last_excess_ns_ = excess_ns;
    last_walk_ns_ = now_ns;
    last_sp_ = sp;
  }

 private:
  [[nodiscard]] bool is_as_deep(std::uintptr_t sp) const noexcept {
    return std::max(sp, last_sp_) - std::min(sp, last_sp_) <= similar_depth_bytes;
  }

  static constexpr std::uint64_t share = 64;
  static constexpr std::uint64_t free_ns = 15'000;
  static constexpr std::uintptr_t similar_depth_bytes = 64 << 10;

  std::uint64_t last_walk_ns_ = 0;
  std::uint64_t last_excess_ns_ = 0;
  std::uint64_t long_pause_ns_ = 0;
  std::uint64_t short_pause_ns_ = 0;
  std::uintptr_t last_sp_ = 0;
};

}  // namespace profrt::cpu
