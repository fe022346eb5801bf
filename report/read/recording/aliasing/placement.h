#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "report/read/recording/aliasing/cycle.h"

namespace profrt::reading::aliasing {

/// Where a part of a window's kernel time belongs.
struct Share {
  std::uint32_t stack = none;
  /// Empty if `stack` is the whole answer. Otherwise the time is somewhere under it, by way of one of these frames.
  std::set<std::uint32_t> next_frames;
  std::set<Context> contexts = {};  ///< The time gets what they all share.
  double weight = 0;
  bool is_unseen = false;  ///< It is somewhere under `stack`, by a way that no sample shows.
};

/// Shares out the kernel time of a window in which the thread runs a loop that is in step with the tick.
///
/// The thread spends the same time at each phase of the loop where it runs at all. What user code does not take of that
/// is the kernel's, and belongs to the system calls that were seen to return at that phase. So the phases decide the
/// shares, and not the number of calls, some of which are dearer than others. Where calls are mixed at one phase, the
/// time stays with their common caller.
///
/// Calls that take long seldom return, and leave a gap in the phases. They keep what ticks gave them, as far as the gap
/// has room for it. What else the thread spent in the gap stays with the common caller.
///
/// Empty if the ticks agree with the result, since they are then the better evidence.
[[nodiscard]] std::vector<Share> place_by_phase(Window window, const StackGroups& groups, Cycle cycle,
                                                std::uint64_t tick_ns);

/// The same for a cycle that shows only by a gap. Empty also unless the thread is known to run in the gap.
[[nodiscard]] std::vector<Share> place_around_gap(Window window, const StackGroups& groups, Cycle cycle,
                                                  std::uint64_t tick_ns);

/// Gives it all to the common caller of the system calls and ticks. Empty if there are too few of those.
[[nodiscard]] std::vector<Share> place_with_common_caller(Window window, const StackGroups& groups);

}  // namespace profrt::reading::aliasing
