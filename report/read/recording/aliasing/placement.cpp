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

/// An off-tick sample on the circle of phases.
struct Point {
  const Observation* sample;
  Group group;
  double phase;
  Group owner = none;                        ///< The smallest group that also holds its neighbours.
  std::set<std::uint32_t> next_frames = {};  ///< The ways that it and they take from there.
  double before = 0;                         ///< The arcs that it stands for, on either side.
  double after = 0;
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

/// A group's time, and the evidence for it.
struct Claim {
  Group group = none;
  Share share = {};
  bool has_calls = false;
  double arc = 0;
  double user_ns = 0;

  void add(const Observation& sample, const StackGroups& groups) {
    share.stack = groups.stack(group);
    if (const std::uint32_t frame = next_frame(group, groups.of(sample), groups); frame != none)
      share.next_frames.insert(frame);
  }
};

class Placement {
 public:
  Placement(Window window, const StackGroups& groups, Cycle cycle, std::uint64_t tick_ns)
      : window_(window), groups_(groups), ticks_(groups.size()) {
    for (const Observation& each : window) {
      if (each.is_off_tick()) points_.push_back({&each, groups.of(each), cycle.phase(each.time_ns, tick_ns)});
      if (each.is_kernel_time()) kernel_ns_ += static_cast<double>(each.weight);
      if (each.evidence == Evidence::kernel_tick) ticks_[groups.of(each)] += static_cast<double>(each.weight);
    }
    std::ranges::stable_sort(points_, {}, &Point::phase);
    claim_arcs();
    weigh_claims();
  }

  /// Calls that take long seldom return, and can leave a part of the loop with no sample, as sleep does.
  [[nodiscard]] bool has_blind_spot(std::uint64_t tick_ns) const {
    std::vector<double> claimed(groups_.size());
    for (const Claim& claim : claims_) claimed[claim.group] += claim.has_calls ? claim.share.weight : 0;
    for (Group group = groups_.root(); group-- > 0;) claimed[group] += claimed[groups_.parent(group)];
    double unexplained_ns = 0;
    for (const Observation& each : window_) {
      if (each.evidence == Evidence::kernel_tick && each.is_after_call &&
          claimed[groups_.of(each)] < tolerance * kernel_ns_)
        unexplained_ns += static_cast<double>(std::min(each.weight, tick_ns));
    }
    return unexplained_ns > kernel_ns_ / 4 || unclaimed_ns_ > kernel_ns_ / 4;
  }

  [[nodiscard]] bool contradicts_ticks() const {
    std::vector<double> ticks = ticks_;
    std::vector<double> claimed(groups_.size());
    std::map<std::uint64_t, double> lack_by_context;
    for (const Claim& claim : claims_) {
      claimed[claim.group] += claim.share.weight;
      lack_by_context[Observation{.region = claim.share.region, .labels = claim.share.labels}.context()] +=
          claim.share.weight;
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
    std::ranges::copy_if(all, std::back_inserter(calls_),
                         [](const Point* point) { return point->sample->evidence == Evidence::system_call; });
    if (calls_.size() <= neighbours) calls_.clear();
    measure_arcs(calls_);
    find_owners(calls_, groups_);
    find_next_frames(calls_, groups_);

    Ring far_from_calls;
    for (Point* point : all) {
      if (const Point* call = call_at(*point)) {
        Claim& claim = claim_of(*call, true);
        claim.user_ns += static_cast<double>(point->sample->weight);
        if (call == point) claim.arc += point->before + point->after;
      } else {
        far_from_calls.push_back(point);
      }
    }
    if (far_from_calls.size() < 2 * enough_for_a_median) return;
    find_owners(far_from_calls, groups_);
    for (const Point* point : far_from_calls) {
      Claim& claim = claim_of(*point, false);
      claim.user_ns += static_cast<double>(point->sample->weight);
      claim.arc += point->before + point->after;
    }
  }

  /// The call whose arc a point is in, if any.
  [[nodiscard]] const Point* call_at(const Point& point) const {
    if (calls_.empty()) return nullptr;
    const auto position = static_cast<std::size_t>(std::ranges::lower_bound(calls_, &point) - calls_.begin());
    const Point& next = neighbour(calls_, position, true, 0);
    const Point& last = neighbour(calls_, position, false, 1);
    if (&next == &point || arc(point, next) <= next.before) return &next;
    return arc(last, point) <= last.after ? &last : nullptr;
  }

  Claim& claim_of(const Point& point, bool is_call) {
    const auto [place, is_new] =
        index_.try_emplace({point.owner, point.next_frames, point.sample->context(), is_call}, claims_.size());
    if (is_new) {
      claims_.push_back({point.owner, {none, point.next_frames, point.sample->region, point.sample->labels}, is_call});
    }
    claims_[place->second].add(*point.sample, groups_);
    return claims_[place->second];
  }

  void weigh_claims() {
    double arcs = 0;
    double cpu_ns = kernel_ns_;
    for (const Claim& claim : claims_) {
      arcs += claim.arc;
      cpu_ns += claim.user_ns;
    }
    const auto elapsed_ns = static_cast<double>(window_.back().time_ns - window_.front().time_ns);
    const double ns_per_arc = arcs * elapsed_ns > cpu_ns ? cpu_ns / arcs : elapsed_ns;
    unclaimed_ns_ = cpu_ns - arcs * ns_per_arc;

    double sum = 0;
    for (Claim& claim : claims_) {
      const double spent_ns = claim.arc * ns_per_arc;
      // Code that is seldom in the kernel would be left with the noise in its count of samples.
      const bool is_real = spent_ns - claim.user_ns > (claim.has_calls ? 0 : spent_ns / 3);
      claim.share.weight = is_real ? spent_ns - claim.user_ns : 0;
      sum += claim.share.weight;
    }
    std::erase_if(claims_, [](const Claim& claim) { return claim.share.weight == 0; });
    for (Claim& claim : claims_) claim.share.weight *= kernel_ns_ / sum;
    if (claims_.empty()) unclaimed_ns_ = kernel_ns_;
  }

  /// The kernel time, less that of the phases around which no call of the group was seen.
  [[nodiscard]] double most_possible_ns(Group group) const {
    double near = 0;
    double all = 0;
    for (std::size_t i = 0; i < calls_.size(); ++i) {
      bool is_near = false;
      for (std::size_t step = 0; step <= 2 * neighbours; ++step)
        is_near |= groups_.holds(group, neighbour(calls_, i + step, false, neighbours).group);
      all += calls_[i]->before + calls_[i]->after;
      if (is_near) near += calls_[i]->before + calls_[i]->after;
    }
    return all > 0 ? kernel_ns_ * near / all : kernel_ns_;
  }

  Window window_;
  const StackGroups& groups_;
  std::vector<double> ticks_;  ///< Their weight, by group.
  double kernel_ns_ = 0;
  double unclaimed_ns_ = 0;    ///< More than fits in the arcs, even if the thread always had a processor.
  std::vector<Point> points_;  ///< By phase.
  Ring calls_;
  std::vector<Claim> claims_;
  std::map<std::tuple<Group, std::set<std::uint32_t>, std::uint64_t, bool>, std::size_t> index_;
};

}  // namespace

std::vector<Share> place_by_phase(Window window, const StackGroups& groups, Cycle cycle, std::uint64_t tick_ns) {
  const Placement placement(window, groups, cycle, tick_ns);
  if (placement.has_blind_spot(tick_ns)) return place_with_common_caller(window, groups);
  return placement.contradicts_ticks() ? placement.shares() : std::vector<Share>();
}

std::vector<Share> place_with_common_caller(Window window, const StackGroups& groups) {
  std::vector<const Observation*> samples;
  Claim claim;
  for (const Evidence evidence : {Evidence::system_call, Evidence::kernel_tick}) {
    std::vector<double> counts(groups.size());
    for (const Observation& each : window) {
      if (each.evidence != evidence) continue;
      ++counts[groups.of(each)];
      samples.push_back(&each);
    }
    groups.accumulate(counts);
    if (counts.back() < 3) continue;
    const auto most = std::ranges::find_if(counts, [&](double count) { return count >= 0.9 * counts.back(); });
    const auto group = static_cast<Group>(most - counts.begin());
    claim.group = claim.group == none ? group : groups.common(claim.group, group);
  }
  if (claim.group == none) return {};

  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> contexts;
  for (const Observation* each : samples) {
    if (groups.holds(claim.group, groups.of(*each))) claim.add(*each, groups);
    ++contexts[{each->region, each->labels}];
  }
  for (const auto& [context, count] : contexts) {
    if (10 * count >= 9 * samples.size()) std::tie(claim.share.region, claim.share.labels) = context;
  }
  claim.share.weight = 1;
  return {claim.share};
}

}  // namespace profrt::reading::aliasing
