#include "runtime/engines/cpu/rate_boost.h"

namespace profrt::cpu {
namespace {

constexpr std::uint64_t shortest_boost_ns = 250'000'000;
/// A boost is paid for by this many times its length.
constexpr std::uint64_t rest_factor = 16;
constexpr std::uint32_t enough_changes = 64;
constexpr std::uint32_t enough_calls_of_one_stack = 24;
constexpr std::uint64_t rare_change_ns = 125'000'000;
constexpr std::size_t most_ticks_in_cycle = 8;

}  // namespace

bool RateBoost::review(std::uint64_t cpu_ns) noexcept {
  const std::uint64_t elapsed_ns = cpu_ns - reviewed_ns_;
  const std::uint64_t kernel_percent = 100 - std::min<std::uint64_t>(100 * user_ns_ / elapsed_ns, 100);
  credit_ns_ = std::min(credit_ns_ + static_cast<std::int64_t>(elapsed_ns / rest_factor), most_credit_ns);
  if (is_on_) {
    credit_ns_ -= static_cast<std::int64_t>(elapsed_ns);
    is_on_ = credit_ns_ > 0 && kernel_percent >= 15 && !has_enough(cpu_ns - started_ns_);
    rest_until_ns_ = cpu_ns + rest_factor * (cpu_ns - started_ns_);
  } else if (credit_ns_ >= static_cast<std::int64_t>(shortest_boost_ns) &&
             is_suspect(kernel_percent, elapsed_ns < review_interval_ns_) &&
             (cpu_ns >= rest_until_ns_ || !has_tick_in(boosted_for_))) {
    is_on_ = true;
    started_ns_ = cpu_ns;
    boosted_for_ = tick(ticks_.size() - 1);
    calls_ = changes_ = last_call_ = 0;
  }
  reviewed_ns_ = cpu_ns;
  due_ns_ = cpu_ns + review_interval_ns_;
  user_ns_ = 0;
  has_unseen_call_ = false;
  return is_on_;
}

/// Calls that nearly all have one stack leave nothing to share out.
bool RateBoost::has_enough(std::uint64_t boosted_ns) const noexcept {
  if (boosted_ns < shortest_boost_ns) return false;
  if (changes_ >= enough_changes || (changes_ == 0 && calls_ >= enough_calls_of_one_stack)) return true;
  return boosted_ns >= 2 * shortest_boost_ns && changes_ <= boosted_ns / rare_change_ns;
}

bool RateBoost::is_suspect(std::uint64_t kernel_percent, bool is_early) const noexcept {
  if (kernel_percent >= 88) return true;
  if (kernel_percent < 20 || is_early) return false;
  if (has_unseen_call_ && has_few_stacks()) return true;
  // By chance, so many pairs of ticks would have one in the kernel and one not. In a cycle, next to none differ.
  const std::uint64_t by_chance = ticks_.size() * 2 * kernel_percent * (100 - kernel_percent) / 10'000;
  for (std::size_t cycle = 1; cycle <= most_ticks_in_cycle; ++cycle) {
    std::size_t differences = 0;
    for (std::size_t i = cycle; i < ticks_.size(); ++i) differences += tick(i) != tick(i - cycle) ? 1 : 0;
    if (5 * differences <= by_chance) return true;
  }
  return false;
}

/// At most two, in the kernel.
bool RateBoost::has_few_stacks() const noexcept {
  std::array<std::uint32_t, 2> seen{};
  for (const std::uint32_t stack : ticks_) {
    if (stack == 0 || stack == seen[0] || stack == seen[1]) continue;
    if (seen[1] != 0) return false;
    seen[seen[0] == 0 ? 0 : 1] = stack;
  }
  return true;
}

}  // namespace profrt::cpu
