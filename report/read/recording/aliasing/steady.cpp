#include "report/read/recording/aliasing/steady.h"

#include <algorithm>

namespace profrt::reading::aliasing {
namespace {

using Group = StackGroups::Group;

/// The part of all samples of one kind that makes a group common.
constexpr double common_share = 0.05;
/// A stretch in which this many were to be expected has none by chance once in nine million.
constexpr double expected_in_stretch = 16;
constexpr std::uint64_t fewest_ticks = 32;
constexpr std::size_t most_groups = 64;

/// Samples of one kind, counted by group and by position.
class Counts {
 public:
  Counts(Window window, const StackGroups& groups, Evidence evidence) : by_group_(groups.size()), before_{0} {
    for (const Observation& each : window) {
      if (each.evidence == evidence) ++by_group_[groups.of(each)];
      before_.push_back(before_.back() + (each.evidence == evidence ? 1 : 0));
    }
    groups.accumulate(by_group_);
  }

  [[nodiscard]] double of(Group group) const { return by_group_[group]; }
  [[nodiscard]] bool is_common(Group group) const {
    return of(group) >= std::max(expected_in_stretch, common_share * before_.back());
  }
  /// Whether a group that has no sample in the stretch should have had many, to judge by the rest of the window.
  [[nodiscard]] bool misses(Group group, Stretch stretch) const {
    const double inside = before_[stretch.end] - before_[stretch.begin];
    return is_common(group) && inside * of(group) >= expected_in_stretch * (before_.back() - inside);
  }

 private:
  std::vector<double> by_group_;
  std::vector<double> before_;
};

}  // namespace

std::optional<Stretch> find_other_work(Window window, const StackGroups& groups, std::uint64_t tick_ns) {
  const Counts user(window, groups, Evidence::user_code);
  const Counts calls(window, groups, Evidence::system_call);
  const Counts ticks(window, groups, Evidence::kernel_tick);
  const std::uint64_t shortest_ns =
      std::max(fewest_ticks * tick_ns, (window.back().time_ns - window.front().time_ns) / 32);

  std::optional<Stretch> longest;
  std::size_t tried = 0;
  for (Group group = groups.root(); group-- > 0 && tried < most_groups;) {
    if (!user.is_common(group) && !calls.is_common(group) && !ticks.is_common(group)) continue;
    ++tried;
    // Ticks near the border between two parts of a loop can change sides, so they count only for want of anything else.
    const bool has_only_ticks = user.of(group) + calls.of(group) < expected_in_stretch / 4;
    for (Stretch gap; gap.end <= window.size(); ++gap.end) {
      if (gap.end < window.size() && !groups.holds(group, groups.of(window[gap.end]))) continue;
      const bool is_long = gap.end - gap.begin > (longest ? longest->end - longest->begin : 0) &&
                           window[gap.end - 1].time_ns - window[gap.begin].time_ns >= shortest_ns;
      if (is_long && (has_only_ticks ? ticks.misses(group, gap) : user.misses(group, gap) || calls.misses(group, gap)))
        longest = gap;
      gap.begin = gap.end + 1;
    }
  }
  return longest;
}

}  // namespace profrt::reading::aliasing
