#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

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

  /// For a signal that `allows_walk`, `depth` bytes down the stack: how many signals it is to stand for, or 0 to skip
  /// it. No earlier stack can stand for one that keeps moving. So while such walks are dear, one in n is made, and
  /// weighs n. No weight passes from one signal to another, which would move time from a dear phase to the next.
  [[nodiscard]] std::uint64_t draw(std::uint64_t now_ns, std::uintptr_t sp, std::uintptr_t depth,
                                   std::uint64_t weight_ns) noexcept {
    const bool has_moved = !are_near(sp, std::exchange(last_drawn_sp_, sp));
    // A stack that keeps moving is now and then met twice at one depth by chance.
    const bool had_moved = std::exchange(had_moved_, has_moved);
    is_drawn_ = (has_moved || had_moved) && depth > shallow_bytes;
    const std::uint64_t one_in = std::min(demand_ns_ * share / std::max<std::uint64_t>(weight_ns, 1) + 1, rarest);
    if (!is_drawn_ || one_in == 1) return 1;
    // The gaps vary, or they could keep step with the program, but less than by chance alone.
    const auto random = static_cast<std::int64_t>(now_ns * 0x9e3779b97f4a7c15 >> 48);
    if (!std::exchange(has_gap_, true)) gap_left_ = random;
    gap_left_ -= mean_gap / static_cast<std::int64_t>(one_in);
    if (gap_left_ < 0) {
      gap_left_ += mean_gap / 2 + random;
      return one_in;
    }
    is_drawn_ = false;
    note_demand(drawn_cost_ns_);
    return 0;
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
    if (is_drawn_) drawn_cost_ns_ = cost_ns;
    note_demand(std::exchange(is_drawn_, false) ? cost_ns : 0);
  }

 private:
  [[nodiscard]] static bool are_near(std::uintptr_t a, std::uintptr_t b) noexcept {
    return std::max(a, b) - std::min(a, b) <= similar_depth_bytes;
  }
  [[nodiscard]] bool is_as_deep(std::uintptr_t sp) const noexcept { return are_near(sp, last_sp_); }
  void note_demand(std::uint64_t cost_ns) noexcept { demand_ns_ += cost_ns / 16 - demand_ns_ / 16; }

  static constexpr std::uint64_t share = 80;
  static constexpr std::uint64_t free_ns = 15'000;
  static constexpr std::uintptr_t similar_depth_bytes = 64 << 10;
  static constexpr std::uintptr_t shallow_bytes = 256 << 10;
  static constexpr std::uint64_t rarest = 16;
  static constexpr std::int64_t mean_gap = 1 << 16;

  std::uint64_t last_walk_ns_ = 0;
  std::uint64_t last_excess_ns_ = 0;
  std::uint64_t long_pause_ns_ = 0;
  std::uint64_t short_pause_ns_ = 0;
  std::uintptr_t last_sp_ = 0;

  std::uint64_t demand_ns_ = 0;  ///< What a signal would cost of late, on average, if no draw were lost.
  std::uint64_t drawn_cost_ns_ = 0;
  std::int64_t gap_left_ = 0;
  std::uintptr_t last_drawn_sp_ = 0;
  bool had_moved_ = false;
  bool has_gap_ = false;
  bool is_drawn_ = false;
};

}  // namespace profrt::cpu
