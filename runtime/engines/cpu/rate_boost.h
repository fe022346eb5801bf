#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace profrt::cpu {

/// Decides when a thread's perf clock is joined by a faster one.
///
/// Kernel time gets its stacks from ticks, which misjudge a loop that is in step with them. A report can put that right
/// from the perf samples that land just as a system call returns, but a thread whose calls take microseconds has only a
/// few of those in a second. So one whose ticks look suspect is sampled faster until there are enough. After its first
/// two seconds, a thread is boosted for a 16th of its time at most.
///
/// Times are the thread's CPU time. A stack is known by a hash, which is never 0.
class RateBoost {
 public:
  /// The period of the faster clock, or 0 if `period_ns` is short enough. Its ratio to the tick ends like the golden
  /// ratio, which spreads its samples evenly over any loop that is in step with the tick.
  [[nodiscard]] static std::uint64_t fast_period_ns(std::uint64_t period_ns, std::uint64_t tick_ns) noexcept {
    const std::uint64_t wanted_ns = std::max<std::uint64_t>(period_ns / 7, 135'000);
    if (wanted_ns > period_ns || wanted_ns > tick_ns) return 0;
    return tick_ns * 1'000'000 / (tick_ns / wanted_ns * 1'000'000 + 618'034);
  }

  void open(std::uint64_t cpu_ns, std::uint64_t tick_ns) noexcept {
    *this = {};
    reviewed_ns_ = cpu_ns;
    review_interval_ns_ = ticks_.size() * tick_ns;
    due_ns_ = cpu_ns + review_interval_ns_ / 2;
  }

  void note_user_time(std::uint64_t ns) noexcept { user_ns_ += ns; }
  void note_tick() noexcept { ticks_[tick_count_++ % ticks_.size()] = 0; }
  /// The last tick landed in the kernel.
  void note_kernel_stack(std::uint32_t stack) noexcept { ticks_[(tick_count_ - 1) % ticks_.size()] = stack; }
  void note_system_call(std::uint32_t stack) noexcept {
    ++calls_;
    if (last_call_ != 0 && stack != last_call_) ++changes_;
    last_call_ = stack;
    has_unseen_call_ |= !has_tick_in(stack);
  }

  [[nodiscard]] bool is_due(std::uint64_t cpu_ns) const noexcept { return cpu_ns >= due_ns_; }
  /// Whether the faster clock should run until the next review is due.
  [[nodiscard]] bool review(std::uint64_t cpu_ns) noexcept;

 private:
  static constexpr std::int64_t most_credit_ns = 2'000'000'000;

  [[nodiscard]] bool has_enough(std::uint64_t boosted_ns) const noexcept;
  [[nodiscard]] bool is_suspect(std::uint64_t kernel_percent, bool is_early) const noexcept;
  [[nodiscard]] bool has_few_stacks() const noexcept;
  [[nodiscard]] bool has_tick_in(std::uint32_t stack) const noexcept {
    return std::ranges::find(ticks_, stack) != ticks_.end();
  }
  /// Of the recent ones, oldest first.
  [[nodiscard]] std::uint32_t tick(std::size_t i) const noexcept { return ticks_[(tick_count_ + i) % ticks_.size()]; }

  std::uint64_t due_ns_ = 0;  ///< The first review comes early, for the sake of short runs.
  std::uint64_t reviewed_ns_ = 0;
  std::uint64_t review_interval_ns_ = 0;
  std::uint64_t user_ns_ = 0;  ///< Since the last review.
  std::uint32_t tick_count_ = 0;
  bool is_on_ = false;
  bool has_unseen_call_ = false;           ///< One whose stack no recent tick had.
  std::array<std::uint32_t, 32> ticks_{};  ///< The stacks of the last ones; 0 in user code.

  std::int64_t credit_ns_ = most_credit_ns;
  std::uint64_t started_ns_ = 0;
  std::uint64_t rest_until_ns_ = 0;
  std::uint32_t boosted_for_ = 0;  ///< A tick's stack then. Once ticks no longer see it, the work is new.
  std::uint32_t calls_ = 0;
  std::uint32_t changes_ = 0;  ///< How often a call's stack was not that of the one before.
  std::uint32_t last_call_ = 0;
};

}  // namespace profrt::cpu
