#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace profrt::cpu {

/// How the threads of one class have lived lately. Its threads update it as they end, and an update that is lost in a
/// race does no harm. Zeroed memory is a class that is new. Signal-safe.
class ShortThreads {
 public:
  void note_end(std::uint64_t life_ns, bool had_tick) noexcept {
    const bool is_short = life_ns < short_life_ns;
    const auto ns = static_cast<std::uint32_t>(is_short ? life_ns : 0);
    in_a_row_ = is_short ? std::min(in_a_row_ + 1, enough_in_a_row) : 0;
    longest_ns_ = std::max(ns, longest_ns_ - longest_ns_ / 16);
    since_tick_ns_ = had_tick ? 0 : std::min(since_tick_ns_ + ns, 1'000'000'000U);
  }

  [[nodiscard]] bool keep_ending_young() const noexcept { return in_a_row_ == enough_in_a_row; }

  /// A busy machine gives a thread its turn just after a tick, so short ones can all end before the next. Then the perf
  /// clock must stand in for it, at a random `due_ns` into a thread's life. Says whether to start one, which is of no
  /// use if the thread will not live so long.
  [[nodiscard]] bool want_stand_in(std::uint64_t due_ns, std::uint64_t tick_ns) const noexcept {
    return since_tick_ns_ > 16 * tick_ns && due_ns < longest_ns_;
  }

 private:
  static constexpr std::uint64_t short_life_ns = 8'000'000;
  static constexpr std::uint32_t enough_in_a_row = 4;

  std::atomic<std::uint32_t> in_a_row_{0};
  std::atomic<std::uint32_t> longest_ns_{0};
  std::atomic<std::uint32_t> since_tick_ns_{0};  ///< Their CPU time since a tick last met one of them.
};

}  // namespace profrt::cpu
