#include "report/read/recording/aliasing/placement.h"

#include <algorithm>
#include <array>
#include <map>

namespace profrt::reading::aliasing {
namespace {

using Group = StackGroups::Group;

/// On each side of a sample, in order of phase.
constexpr std::size_t neighbours = 6;
/// A sample stands for at most this many times the usual arc. Beyond that the thread slept, or nothing is known.
constexpr double widest_arc = 3;
constexpr std::size_t enough_for_a_median = 8;
/// A smaller part of the kernel time is within the noise of either estimate.
constexpr double tolerance = 0.08;
/// Fewer returns than this cannot show at which phases a call runs.
constexpr double enough_returns = 16;
/// A smaller part of the circle can be empty by chance.
constexpr double smallest_gap = 0.125;
/// Ticks that see this many points of a loop are about as good as an estimate that has a gap in it.
constexpr std::uint64_t several_phases = 3;

/// An off-tick sample on the circle of phases.
struct Point {
  const Observation* sample;
  Group group;
  double phase;
  Group owner = none;                        ///< The smallest group that also holds its neighbours.
  std::set<std::uint32_t> next_frames = {};  ///< The ways that it and they take from there.
  double before = 0;                         ///< The arcs that it stands for, on either side.
  double after = 0;
  double own_arc = 0;         ///< Both, among samples of every kind.
  std::set<Group> seen = {};  ///< Of a call: its own group, and those of the user code in its arcs.
};

using Ring = std::vector<Point*>;

Point& neighbour(const Ring& ring, std::size_t position, bool is_after, std::size_t steps) {
  return *ring[(position + (is_after ? steps : ring.size() - steps % ring.size())) % ring.size()];
}

double arc(const Point& from, const Point& to) { return to.phase - from.phase + (&to > &from ? 0 : 1); }

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// A loop is late at times. The few samples that this scatters would be taken for calls that are rare and dear.
void drop_strays(Ring& ring) {
  constexpr std::size_t steps = 3;
  constexpr double sparsest = 5;
  std::map<Group, Ring> by_group;
  for (Point* point : ring) by_group[point->group].push_back(point);
  ring.clear();
  for (const auto& [group, like] : by_group) {
    std::vector<double> spans;
    spans.reserve(like.size());
    for (std::size_t i = 0; i < like.size(); ++i)
      spans.push_back(
          std::min(arc(neighbour(like, i, false, steps), *like[i]), arc(*like[i], neighbour(like, i, true, steps))));
    const double limit = like.size() >= enough_for_a_median ? sparsest * median(spans) : 1;
    for (std::size_t i = 0; i < like.size(); ++i) {
      if (spans[i] <= limit) ring.push_back(like[i]);
    }
  }
  std::ranges::sort(ring);
}

/// Each gets half of the way to the next, within a limit that suits how densely its group is sampled.
void measure_arcs(const Ring& ring) {
  std::map<Group, std::vector<double>> lengths;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    Point& point = *ring[i];
    point.before = arc(neighbour(ring, i, false, 1), point) / 2;
    point.after = arc(point, neighbour(ring, i, true, 1)) / 2;
    for (const Group key : {point.group, none}) lengths[key].push_back(point.before + point.after);
  }
  std::map<Group, double> usual;
  for (const auto& [group, each] : lengths) {
    if (each.size() >= enough_for_a_median || group == none) usual[group] = median(each);
  }
  for (Point* point : ring) {
    const double limit = widest_arc * usual[usual.contains(point->group) ? point->group : none];
    point->before = std::min(point->before, limit);
    point->after = std::min(point->after, limit);
  }
}

/// The better side counts, so that a border in the loop is no mixture. One stranger is let pass.
void find_owners(const Ring& ring, const StackGroups& groups) {
  for (std::size_t i = 0; i < ring.size(); ++i) {
    for (const bool is_after : {false, true}) {
      std::array<Group, neighbours> common{};
      for (std::size_t step = 0; step < neighbours; ++step)
        common[step] = groups.common(ring[i]->group, neighbour(ring, i, is_after, step + 1).group);
      std::ranges::sort(common);
      if (common[neighbours - 2] < ring[i]->owner) ring[i]->owner = common[neighbours - 2];
    }
  }
}

/// The frame by which `inner` leaves `outer`, or `none` if it does not.
std::uint32_t next_frame(Group outer, Group inner, const StackGroups& groups) {
  while (inner < outer && groups.parent(inner) != outer) inner = groups.parent(inner);
  return inner < outer ? groups.first_frame(inner) : none;
}

/// Functions that are called through one pointer have no group of their own, since a frame is an address. But if all
/// the frames at some phase turn out to be in one function, the time can go to that.
void find_next_frames(const Ring& ring, const StackGroups& groups) {
  for (std::size_t i = 0; i < ring.size(); ++i) {
    Point& point = *ring[i];
    if (point.owner == point.group) continue;
    for (const bool is_after : {false, true}) {
      std::set<std::uint32_t> frames;
      for (std::size_t step = 0; step <= neighbours; ++step)
        frames.insert(next_frame(point.owner, neighbour(ring, i, is_after, step).group, groups));
      frames.erase(none);
      if (point.next_frames.size() < 2 || (frames.size() >= 2 && frames.size() < point.next_frames.size()))
        point.next_frames = std::move(frames);
    }
  }
}

/// A window's ends can have a little of other work, such as the program's start.
Window middle_of(Window window) {
  const std::size_t end = window.size() / 20;
  return window.subspan(end, window.size() - 2 * end);
}

/// The smallest group that holds `part` of the amounts, which are by group.
Group holder_of(std::vector<double> amounts, double part, const StackGroups& groups) {
  groups.accumulate(amounts);
  return static_cast<Group>(std::ranges::find_if(amounts, [&](double each) { return each >= part * amounts.back(); }) -
                            amounts.begin());
}

/// A group's time, and the evidence for it.
struct Claim {
  Group group = none;
  Share share = {};
  bool has_calls = false;
  double arc = 0;
  double user_ns = 0;
  bool is_by_phase = true;

  void add(const Observation& sample, const StackGroups& groups) {
    share.stack = groups.stack(group);
    share.contexts.insert(sample.context());
    if (const std::uint32_t frame = next_frame(group, groups.of(sample), groups); frame != none)
      share.next_frames.insert(frame);
  }

  /// Adds the samples that `count`. Even one outside the group can show that the time is not all in one context.
  template <typename Predicate>
  void add_all(Window window, const StackGroups& groups, Predicate count) {
    share.stack = groups.stack(group);
    for (const Observation& each : window) {
      if (each.stack == none || !count(each)) continue;
      share.contexts.insert(each.context());
      if (groups.holds(group, groups.of(each))) add(each, groups);
    }
  }
};

class Placement {
 public:
  Placement(Window window, const StackGroups& groups, Cycle cycle, std::uint64_t tick_ns)
      : window_(window),
        groups_(groups),
        has_several_phases_(cycle.ticks >= several_phases),
        ticks_(groups.size()),
        is_long_(groups.size()) {
    std::vector<double> returns(groups.size());
    std::vector<double> in_calls_ns(groups.size());
    for (const Observation& each : window) {
      const auto weight = static_cast<double>(each.weight);
      if (each.is_kernel_time()) kernel_ns_ += weight;
      if (each.evidence == Evidence::system_call) ++returns[groups.of(each)];
      if (each.evidence != Evidence::kernel_tick) continue;
      ticks_[groups.of(each)] += weight;
      if (each.is_after_call) in_calls_ns[groups.of(each)] += static_cast<double>(std::min(each.weight, tick_ns));
    }
    // In a short window all calls have few returns, and none is left out for that.
    const auto all_returns =
        static_cast<double>(std::ranges::count(window, Evidence::system_call, &Observation::evidence));
    const double few = std::min(enough_returns, std::max(all_returns / 8, 1.0));
    for (Group group = 0; group < groups.size(); ++group)
      is_long_[group] = returns[group] < few && in_calls_ns[group] > tolerance * kernel_ns_;
    for (const Observation& each : window) {
      if (!each.is_off_tick()) continue;
      const Group group = groups.of(each);
      (is_long_[group] ? long_returns_ : points_).push_back({&each, group, cycle.phase(each.time_ns, tick_ns)});
    }
    std::ranges::sort(points_, {}, [](const Point& point) { return std::pair(point.phase, point.sample); });
    if (points_.empty()) return;
    claim_arcs();
    weigh_claims(running_share(window, cycle, tick_ns));
  }

  /// Whether there is too little to go by.
  [[nodiscard]] bool is_empty() const { return claims_.empty(); }
  /// Whether the thread runs in a part of the loop that has no samples, and makes calls in a fair part that has.
  [[nodiscard]] bool runs_in_gap() const { return runs_in_gap_ && !calls_.empty(); }

  [[nodiscard]] bool contradicts_ticks() const {
    std::vector<double> ticks = ticks_;
    std::vector<double> claimed(groups_.size());
    std::map<Context, double> lack_by_context;
    for (const Claim& claim : claims_) {
      claimed[claim.group] += claim.share.weight;
      if (claim.share.contexts.size() == 1) lack_by_context[*claim.share.contexts.begin()] += claim.share.weight;
    }
    for (const Observation& each : window_) {
      if (each.evidence == Evidence::kernel_tick) lack_by_context[each.context()] -= static_cast<double>(each.weight);
    }
    groups_.accumulate(ticks);
    groups_.accumulate(claimed);
    const double noise_ns = tolerance * kernel_ns_;
    for (Group group = 0; group < groups_.size(); ++group) {
      if (claimed[group] > ticks[group] + noise_ns) return true;
      if (ticks[group] > claimed[group] + noise_ns && ticks[group] > most_possible_ns(group) + noise_ns) return true;
    }
    return std::ranges::any_of(lack_by_context, [&](const auto& entry) { return entry.second > noise_ns; });
  }

  [[nodiscard]] std::vector<Share> shares() const {
    std::vector<Share> shares;
    shares.reserve(claims_.size());
    for (const Claim& claim : claims_) shares.push_back(claim.share);
    return shares;
  }

 private:
  /// System calls come first. Where none returns, kernel time is page faults of the user code that runs there.
  void claim_arcs() {
    Ring all;
    for (Point& point : points_) all.push_back(&point);
    drop_strays(all);
    measure_arcs(all);
    for (Point* point : all) point->own_arc = point->before + point->after;
    find_mixed_calls(all);
    std::ranges::copy_if(all, std::back_inserter(calls_),
                         [](const Point* point) { return point->sample->evidence == Evidence::system_call; });
    if (calls_.size() <= neighbours) calls_.clear();
    measure_arcs(calls_);
    find_owners(calls_, groups_);
    find_next_frames(calls_, groups_);

    Ring far_from_calls;
    for (Point* point : all) {
      if (Point* call = call_at(*point)) {
        Claim& claim = claim_of(*call, true);
        claim.user_ns += static_cast<double>(point->sample->weight);
        // Calls can be too sparse to show where a gap begins.
        claim.arc += point->own_arc;
        call->seen.insert(point->group);
      } else {
        far_from_calls.push_back(point);
      }
    }
    if (far_from_calls.size() < 2 * enough_for_a_median) return;
    find_owners(far_from_calls, groups_);
    for (const Point* point : far_from_calls) {
      Claim& claim = claim_of(*point, false);
      claim.user_ns += static_cast<double>(point->sample->weight);
      claim.arc += point->own_arc;
    }
  }

  void find_mixed_calls(const Ring& all) {
    constexpr std::size_t enough = 6;
    std::map<Group, std::pair<std::size_t, std::size_t>> counts;
    for (const Point& point : long_returns_) {
      const auto position =
          static_cast<std::size_t>(std::ranges::lower_bound(all, point.phase, {}, &Point::phase) - all.begin());
      const Point& next = neighbour(all, position, true, 0);
      const Point& last = neighbour(all, position, false, 1);
      auto& [returns, amid] = counts[point.group];
      ++returns;
      amid += arc(last, next) <= 2 * (last.after + next.before) ? 1 : 0;
    }
    for (const auto& [group, count] : counts) {
      if (count.first >= enough && 4 * count.second >= 3 * count.first) mixed_.insert(group);
    }
  }

  /// The call whose arc a point is in, if any.
  [[nodiscard]] Point* call_at(const Point& point) const {
    if (calls_.empty()) return nullptr;
    const auto position = static_cast<std::size_t>(std::ranges::lower_bound(calls_, &point) - calls_.begin());
    Point& next = neighbour(calls_, position, true, 0);
    Point& last = neighbour(calls_, position, false, 1);
    if (&next == &point || arc(point, next) <= next.before) return &next;
    return arc(last, point) <= last.after ? &last : nullptr;
  }

  Claim& claim_of(const Point& point, bool is_call) {
    const auto [place, is_new] =
        index_.try_emplace({point.owner, point.next_frames, point.sample->context(), is_call}, claims_.size());
    if (is_new) {
      claims_.push_back({point.owner, {none, point.next_frames}, is_call});
    }
    claims_[place->second].add(*point.sample, groups_);
    return claims_[place->second];
  }

  void weigh_claims(double running) {
    double arcs = 0;
    double cpu_ns = kernel_ns_;
    for (const Claim& claim : claims_) {
      arcs += claim.arc;
      cpu_ns += claim.user_ns;
    }
    if (arcs < smallest_gap) return claims_.clear();
    // The gap's time is at its most if the thread never sleeps.
    const double most_ns = std::min(cpu_ns * (1 - arcs), kernel_ns_);
    runs_in_gap_ = running - arcs >= smallest_gap;
    const double least_ns = runs_in_gap_ ? std::min(cpu_ns * (1 - arcs / running), most_ns) : 0;

    std::vector<Claim> unseen = claim_long_calls();
    const bool has_gap = 1 - arcs >= smallest_gap;
    if (has_gap) std::erase_if(unseen, [&](const Claim& claim) { return mixed_.contains(claim.group); });
    double long_ns = 0;
    for (const Claim& claim : unseen) long_ns += claim.share.weight;
    // Without a gap, long calls are mixed with the others, and only ticks can tell how much they take.
    if (!has_gap && !has_several_phases_ && long_ns > kernel_ns_ / 4) return claims_.clear();
    // Ticks at several phases have to be clearly wrong about long calls, since the arcs only set bounds to those.
    const double noise_ns = tolerance * kernel_ns_;
    const bool is_out_of_bounds = has_gap && (long_ns > most_ns + noise_ns || long_ns < least_ns - 2 * noise_ns);
    if (has_several_phases_ && long_ns > noise_ns && !is_out_of_bounds) return claims_.clear();
    const double kept_ns = has_gap ? std::min(long_ns, most_ns) : long_ns;
    for (Claim& claim : unseen) claim.share.weight *= kept_ns / long_ns;
    unseen_ns_ = least_ns > kept_ns + noise_ns ? least_ns : kept_ns;

    const double ns_per_arc = (cpu_ns - unseen_ns_) / arcs;
    double sum = 0;
    for (Claim& claim : claims_) {
      const double spent_ns = claim.arc * ns_per_arc;
      // Code that is seldom in the kernel would be left with the noise in its count of samples.
      const bool is_real = spent_ns - claim.user_ns > (claim.has_calls ? 0 : spent_ns / 3);
      claim.share.weight = is_real ? spent_ns - claim.user_ns : 0;
      sum += claim.share.weight;
    }
    if (unseen_ns_ > kept_ns) unseen.push_back(claim_gap(unseen_ns_ - kept_ns));
    std::erase_if(claims_, [](const Claim& claim) { return claim.share.weight == 0; });
    if (claims_.empty() && unseen_ns_ < kernel_ns_ / 2) return;
    for (Claim& claim : claims_) claim.share.weight *= (kernel_ns_ - unseen_ns_) / sum;
    std::ranges::move(unseen, std::back_inserter(claims_));
  }

  /// What ticks gave to the calls that the arcs do not explain.
  [[nodiscard]] std::vector<Claim> claim_long_calls() const {
    std::vector<bool> has_arcs(groups_.size());
    for (const Point* call : calls_) has_arcs[call->group] = true;
    std::map<std::pair<Group, Context>, double> weights;
    for (const Observation& each : window_) {
      if (each.evidence == Evidence::kernel_tick && each.is_after_call && each.weight != 0 &&
          !has_arcs[groups_.of(each)])
        weights[{groups_.of(each), each.context()}] += static_cast<double>(each.weight);
    }
    std::vector<Claim> claims;
    claims.reserve(weights.size());
    for (const auto& [key, weight] : weights)
      claims.push_back(
          {.group = key.first, .share = {groups_.stack(key.first), {}, {key.second}, weight}, .is_by_phase = false});
    return claims;
  }

  /// Leaves time with the caller of both the arcs' code and the few samples of any other.
  [[nodiscard]] Claim claim_gap(double weight) const {
    std::vector<double> counts(groups_.size());
    for (const Point& point : points_) ++counts[point.group];
    const Group seen = holder_of(counts, 0.9, groups_);
    std::ranges::fill(counts, 0);
    bool has_others = false;
    for (const Observation& each : middle_of(window_)) {
      if (each.stack == none || groups_.holds(seen, groups_.of(each))) continue;
      ++counts[groups_.common(seen, groups_.of(each))];
      has_others = true;
    }
    Claim gap{.group = has_others ? holder_of(counts, 0.5, groups_) : seen, .is_by_phase = false};
    gap.add_all(middle_of(window_), groups_, [](const Observation&) { return true; });
    // If only one call was seen, all the frames are in the one function that does not run in the gap.
    std::set<Group> large;
    for (const Claim& claim : claims_) {
      if (claim.arc > tolerance) large.insert(claim.group);
    }
    if (!has_others && large.size() < 2) gap.share.next_frames.clear();
    gap.share.weight = weight;
    gap.share.is_unseen = true;
    return gap;
  }

  /// The kernel time, less that of the phases around which no sample of the group was seen.
  [[nodiscard]] double most_possible_ns(Group group) const {
    std::vector<bool> has_group;
    has_group.reserve(calls_.size());
    for (const Point* call : calls_)
      has_group.push_back(std::ranges::any_of(call->seen, [&](Group each) { return groups_.holds(group, each); }));
    double near = 0;
    double all = 0;
    for (std::size_t i = 0; i < calls_.size(); ++i) {
      bool is_near = false;
      for (std::size_t step = 0; step <= 2 * neighbours; ++step)
        is_near |= has_group[(i + calls_.size() + step - neighbours) % calls_.size()];
      all += calls_[i]->before + calls_[i]->after;
      if (is_near) near += calls_[i]->before + calls_[i]->after;
    }
    double most_ns = (kernel_ns_ - unseen_ns_) * (all > 0 ? near / all : 1);
    for (const Claim& claim : claims_) {
      if (!claim.is_by_phase && !claim.share.is_unseen && groups_.holds(group, claim.group))
        most_ns += claim.share.weight;
    }
    return most_ns;
  }

  Window window_;
  const StackGroups& groups_;
  bool has_several_phases_;
  std::vector<double> ticks_;  ///< Their weight, by group.
  std::vector<bool> is_long_;  ///< By group: whether it is a call with many ticks and few returns.
  bool runs_in_gap_ = false;
  double kernel_ns_ = 0;
  double unseen_ns_ = 0;       ///< The kernel time that is not shared out by phase.
  std::vector<Point> points_;  ///< By phase.
  std::vector<Point> long_returns_;
  std::set<Group> mixed_;  ///< The long calls that return amid other code, and so are not in a gap.
  Ring calls_;
  std::vector<Claim> claims_;
  std::map<std::tuple<Group, std::set<std::uint32_t>, Context, bool>, std::size_t> index_;
};

}  // namespace

std::vector<Share> place_by_phase(Window window, const StackGroups& groups, Cycle cycle, std::uint64_t tick_ns) {
  const Placement placement(window, groups, cycle, tick_ns);
  if (!placement.is_empty()) return placement.contradicts_ticks() ? placement.shares() : std::vector<Share>();
  return cycle.ticks < several_phases ? place_with_common_caller(window, groups) : std::vector<Share>();
}

std::vector<Share> place_around_gap(Window window, const StackGroups& groups, Cycle cycle, std::uint64_t tick_ns) {
  const Placement placement(window, groups, cycle, tick_ns);
  const bool corrects = !placement.is_empty() && placement.runs_in_gap() && placement.contradicts_ticks();
  return corrects ? placement.shares() : std::vector<Share>();
}

std::vector<Share> place_with_common_caller(Window window, const StackGroups& groups) {
  Claim claim;
  for (const Evidence evidence : {Evidence::system_call, Evidence::kernel_tick}) {
    std::vector<double> counts(groups.size());
    for (const Observation& each : window) {
      if (each.evidence == evidence) ++counts[groups.of(each)];
    }
    if (std::ranges::count(window, evidence, &Observation::evidence) < 3) continue;
    const Group group = holder_of(std::move(counts), 0.9, groups);
    claim.group = claim.group == none ? group : groups.common(claim.group, group);
  }
  if (claim.group == none) return {};
  claim.add_all(middle_of(window), groups,
                [](const Observation& each) { return each.evidence != Evidence::user_code; });
  claim.share.weight = 1;
  return {claim.share};
}

}  // namespace profrt::reading::aliasing
