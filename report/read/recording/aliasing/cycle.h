#pragma once

#include <cstdint>
#include <optional>

#include "report/read/recording/aliasing/stack_groups.h"

namespace profrt::reading::aliasing {

/// A loop that makes exactly `turns` in so many `ticks`, which therefore only ever see that many points of it.
struct Cycle {
  std::uint64_t turns = 1;
  std::uint64_t ticks = 1;

  /// How far round the loop a moment is, from 0 up to 1.
  [[nodiscard]] double phase(std::uint64_t time_ns, std::uint64_t tick_ns) const {
    const std::uint64_t length_ns = ticks * tick_ns;
    return static_cast<double>(time_ns % length_ns * turns % length_ns) / static_cast<double>(length_ns);
  }

  friend bool operator==(const Cycle&, const Cycle&) = default;
};

/// The share of windows in which `find_cycle` finds one though stacks have nothing to do with the tick.
inline constexpr double false_alarm_rate = 1e-4;

/// Finds out whether the stack or context that off-tick samples see depends on their phase in a cycle of up to 20
/// turns in up to 8 ticks. More ticks than that see enough points of the loop to be nearly fair.
///
/// This is Rayleigh's test, once for each cycle and each of the largest classes of samples, with Bonferroni's
/// correction. It asks which samples belong to the class, not when samples come, because a busy machine's scheduler
/// ties that to the tick in any program.
[[nodiscard]] std::optional<Cycle> find_cycle(Window window, const StackGroups& groups, std::uint64_t tick_ns);

/// The same test of whether off-tick samples keep to a part of a cycle, whatever their stacks. A part that is spent in
/// long calls has next to none. So has one in which the thread does not run: `running_share` tells the two apart.
[[nodiscard]] std::optional<Cycle> find_cycle_with_gap(Window window, std::uint64_t tick_ns);

/// The least part of a turn for which the thread runs, to go by its CPU time. Where it can, it leaves out the turns in
/// which the thread had to wait for a processor.
[[nodiscard]] double running_share(Window window, Cycle cycle, std::uint64_t tick_ns);

}  // namespace profrt::reading::aliasing
