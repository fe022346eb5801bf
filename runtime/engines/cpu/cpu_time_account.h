#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

namespace profrt::cpu {

/// A thread's CPU clocks at one moment, in nanoseconds.
struct CpuReading {
  std::uint64_t exact = 0;
  std::uint64_t user_ticks = 0;  ///< Whole ticks that found the thread in user code.
  std::uint64_t all_ticks = 0;
};

/// What one signal accounts for.
struct SampleWeight {
  std::uint64_t stack_ns = 0;      ///< The interrupted stack's.
  std::uint64_t unsampled_ns = 0;  ///< Spent while the signal was blocked, who knows where.
  bool is_first = false;           ///< `stack_ns` is the time since the thread began, not a whole interval.
};

/// Shares out one thread's measured CPU time among its samples, so that weights add up to what the kernel charged.
///
/// With ticks alone, each sample takes all the time since the last. With the perf clock, a perf sample takes one period
/// and no more, because that clock stays silent when it expires in the kernel. What the silent expiries leave owing
/// goes to the next tick that lands in the kernel, whose signal arrives on the stack that went in.
class CpuTimeAccount {
 public:
  /// `tick_interval_ns` is the most user time that can lie between two tick signals unless they are blocked.
  void open(const CpuReading& now, std::uint64_t period_ns, std::uint64_t tick_interval_ns) noexcept {
    *this = {};
    charged_ = static_cast<std::int64_t>(now.exact);
    last_tick_ = now;
    period_ = static_cast<std::int64_t>(period_ns);
    tick_interval_ = tick_interval_ns;
  }

  void set_period(std::uint64_t period_ns) noexcept { period_ = static_cast<std::int64_t>(period_ns); }

  [[nodiscard]] SampleWeight on_perf(std::uint64_t cpu_ns) noexcept {
    has_sampled_ = true;
    // A kernel tick may have taken part of this period, hence the overdraft. It has a limit because the perf clock also
    // runs while a hypervisor has taken the processor away.
    return {take(std::min(period_, owed(cpu_ns) + period_))};
  }

  [[nodiscard]] SampleWeight on_tick(const CpuReading& now, bool perf_is_running) noexcept {
    const std::uint64_t in_user = now.user_ticks - last_tick_.user_ticks;
    // A thread that works in bursts can meet many ticks, or none, by chance. Seldom does it seem late by both measures.
    const bool is_late = std::min(in_user, now.exact - last_tick_.exact) > 2 * tick_interval_;
    const bool was_in_kernel = pass_tick(now);

    SampleWeight weight;
    if (is_late) {
      // The signal waited, and arrives where it was unblocked, which is not where the time went.
      weight.unsampled_ns = take(owed(now.exact));
    } else if (!perf_is_running) {
      weight.stack_ns = take(owed(now.exact));
      weight.is_first = !has_sampled_;
    } else if (was_in_kernel && owed(now.exact) >= period_ / 2) {
      weight.stack_ns = take(owed(now.exact));
    }
    has_sampled_ = true;
    return weight;
  }

  /// For a tick that is to take no time. Says whether it landed in the kernel.
  [[nodiscard]] bool pass_tick(const CpuReading& now) noexcept {
    const CpuReading last = std::exchange(last_tick_, now);
    return now.all_ticks - last.all_ticks > now.user_ticks - last.user_ticks;
  }

  /// Whether so much is owing that a tick should have landed in the kernel by now. By chance, one in 3000 takes longer.
  [[nodiscard]] bool is_overdue(std::uint64_t cpu_ns) const noexcept {
    return owed(cpu_ns) > 8 * static_cast<std::int64_t>(tick_interval_);
  }
  /// Takes what is owing, for a sample with no stack, unless the signal of some tick is still to come.
  [[nodiscard]] std::uint64_t take_missed(const CpuReading& now) noexcept {
    return now.all_ticks == last_tick_.all_ticks ? take(owed(now.exact)) : 0;
  }

  /// What the CPU clock reads at a perf signal, near enough, without the system call that would be a third of the
  /// handler's cost. The ticks in between correct it, so it is good for `since_tick_ns` of elapsed time up to a few
  /// ticks.
  [[nodiscard]] std::optional<std::uint64_t> estimate_cpu(std::uint64_t since_tick_ns) const noexcept {
    return since_tick_ns <= 2 * tick_interval_ ? std::optional(last_tick_.exact + since_tick_ns) : std::nullopt;
  }

  /// Keeps time that the runtime took from going to the program's next stack.
  void leave_out(std::uint64_t ns) noexcept { charged_ += static_cast<std::int64_t>(ns); }

  /// The time since the last charge.
  [[nodiscard]] std::uint64_t flush(std::uint64_t cpu_ns) noexcept { return take(owed(cpu_ns)); }

 private:
  [[nodiscard]] std::int64_t owed(std::uint64_t cpu_ns) const noexcept {
    return static_cast<std::int64_t>(cpu_ns) - charged_;
  }

  std::uint64_t take(std::int64_t amount) noexcept {
    amount = std::max<std::int64_t>(amount, 0);
    charged_ += amount;
    return static_cast<std::uint64_t>(amount);
  }

  std::int64_t charged_ = 0;
  std::int64_t period_ = 0;
  std::uint64_t tick_interval_ = 0;
  CpuReading last_tick_;
  bool has_sampled_ = false;
};

}  // namespace profrt::cpu
