#pragma once

#include <algorithm>
#include <cstdint>

namespace profrt::sampler {

/// Keeps one thread's walks to a small share of its time. A walk of a very deep stack can outlast the sampling period,
/// and the thread would then do nothing else.
class WalkBudget {
 public:
  /// Credits a signal that stands for `elapsed_ns`, and says whether it may walk. `depth_bytes` is how much stack is in
  /// use: a thread that has left the depths is cheap to walk again, and must not be taken for being there still.
  [[nodiscard]] bool allows_walk(std::uint64_t elapsed_ns, std::uint64_t depth_bytes) noexcept {
    credit_ns_ =
        std::min(credit_ns_ + std::max(static_cast<std::int64_t>(elapsed_ns / share), least_credit_ns), most_credit_ns);
    if (credit_ns_ < 0 && depth_bytes >= last_depth_bytes_ / 2) return false;
    last_depth_bytes_ = depth_bytes;
    return true;
  }

  void spend(std::uint64_t ns) noexcept {
    // A cheap walk settles what dear ones ran up, or one slow start would thin out the samples for long after.
    if (static_cast<std::int64_t>(ns) < least_credit_ns && last_depth_bytes_ < shallow_bytes)
      credit_ns_ = std::max(credit_ns_, least_credit_ns);
    credit_ns_ -= static_cast<std::int64_t>(ns);
  }

 private:
  static constexpr std::uint64_t share = 50;
  static constexpr std::uint64_t shallow_bytes = 256 << 10;
  static constexpr std::int64_t least_credit_ns = 15'000;
  static constexpr std::int64_t most_credit_ns = 2'000'000;

  std::int64_t credit_ns_ = most_credit_ns;
  std::uint64_t last_depth_bytes_ = 0;
};

}  // namespace profrt::sampler
