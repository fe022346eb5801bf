#include "report/read/recording/aliasing/cycle.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>
#include <numbers>
#include <numeric>

#include "format/hash.h"

namespace profrt::reading::aliasing {
namespace {

using Group = StackGroups::Group;
using Vector = std::complex<double>;
using Samples = std::vector<const Observation*>;
/// The positions of some Samples, in rising order.
using Class = std::vector<std::size_t>;

constexpr std::uint64_t most_turns = 20;
constexpr std::uint64_t most_ticks = 8;
constexpr std::size_t enough_of_each_kind = 256;
constexpr std::size_t most_classes = 16;
constexpr std::size_t smallest_class = 8;
/// Samples that are close in time tend to share a stack, so each block of this many ticks counts as one trial.
constexpr std::uint64_t ticks_in_block = 4;
/// A score cannot exceed the number of blocks, and a short boost has few. These hold whole turns of the shortest
/// cycles.
constexpr std::uint64_t ticks_in_short_block = 2;
/// The distance between the mean phase of a class and that of the rest, as points in the unit circle. It is over 1 if
/// the class has a part of the loop to itself.
constexpr double smallest_contrast = 0.4;
/// The length of the mean phase of samples that leave a fifth of the circle empty.
constexpr double smallest_imbalance = 0.23;

/// A random choice, which keeps the rare system calls from being drowned by user code.
Samples choose_samples(Window window) {
  const auto count = [&](Evidence evidence) { return std::ranges::count(window, evidence, &Observation::evidence); };
  const auto calls = static_cast<std::uint64_t>(count(Evidence::system_call));
  const auto others = static_cast<std::uint64_t>(count(Evidence::user_code));
  Samples chosen;
  for (const Observation& each : window) {
    if (!each.is_off_tick()) continue;
    const std::uint64_t random = format::hash_bytes(&each.time_ns, sizeof each.time_ns, 0) >> 32;
    if (random % (each.evidence == Evidence::system_call ? calls : others) < enough_of_each_kind)
      chosen.push_back(&each);
  }
  return chosen;
}

/// Those groups and contexts that split the samples most evenly.
std::vector<Class> choose_classes(const Samples& samples, const StackGroups& groups) {
  std::map<Group, Class> by_group;
  std::map<Context, Class> by_context;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    for (Group group = groups.of(*samples[i]); group != none; group = groups.parent(group))
      by_group[group].push_back(i);
    by_context[samples[i]->context()].push_back(i);
  }
  std::vector<Class> classes;
  classes.reserve(by_group.size() + by_context.size());
  for (auto& [group, members] : by_group) classes.push_back(std::move(members));
  for (auto& [context, members] : by_context) classes.push_back(std::move(members));

  const auto smaller_side = [&](const Class& each) { return std::min(each.size(), samples.size() - each.size()); };
  std::erase_if(classes, [&](const Class& each) { return smaller_side(each) < smallest_class; });
  std::ranges::sort(classes);
  classes.erase(std::unique(classes.begin(), classes.end()), classes.end());
  std::ranges::sort(classes, [&](const Class& a, const Class& b) {
    return smaller_side(a) != smaller_side(b) ? smaller_side(a) > smaller_side(b) : a < b;
  });
  classes.resize(std::min(classes.size(), most_classes));
  return classes;
}

/// Where the terms have nothing to do with the phase, each block's sum points in a random direction, and the result
/// exceeds z with a probability of about exp(-z) at most. It is 0 if the whole sum is too short to matter.
template <typename Term>
double rayleigh(std::span<const std::uint64_t> blocks, double shortest_sum, Term term) {
  Vector sum;
  Vector block_sum;
  double variance = 0;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    block_sum += term(i);
    if (i + 1 < blocks.size() && blocks[i + 1] == blocks[i]) continue;
    sum += block_sum;
    variance += std::norm(block_sum);
    block_sum = 0;
  }
  return std::abs(sum) >= shortest_sum ? std::norm(sum) / variance : 0;
}

double score_class(const Class& members, std::span<const Vector> phases, std::span<const std::uint64_t> blocks) {
  const auto size = static_cast<double>(members.size());
  const double share = size / static_cast<double>(phases.size());
  auto next = members.begin();
  return rayleigh(blocks, smallest_contrast * size * (1 - share), [&](std::size_t i) {
    const bool is_member = next != members.end() && *next == i;
    if (is_member) ++next;
    return (is_member ? 1 - share : -share) * phases[i];
  });
}

bool is_harmonic(Cycle faster, Cycle of) { return faster.turns * of.ticks % (faster.ticks * of.turns) == 0; }

/// `score_of` gives the highest result of so many `tests`, for the samples' phases in a cycle and their blocks.
template <typename ScoreOf>
std::optional<Cycle> best_cycle(const Samples& samples, std::uint64_t tick_ns, std::size_t tests, ScoreOf score_of) {
  std::vector<std::uint64_t> blocks(samples.size());
  using Score = std::pair<Cycle, double>;
  std::vector<Score> scores;
  std::vector<Vector> phases(samples.size());
  for (Cycle cycle; cycle.ticks <= most_ticks; ++cycle.ticks) {
    const std::uint64_t block_ns =
        (cycle.ticks <= ticks_in_short_block ? ticks_in_short_block : ticks_in_block) * tick_ns;
    std::ranges::transform(samples, blocks.begin(),
                           [&](const Observation* sample) { return sample->time_ns / block_ns; });
    for (cycle.turns = 1; cycle.turns <= most_turns; ++cycle.turns) {
      if (std::gcd(cycle.turns, cycle.ticks) != 1) continue;
      std::ranges::transform(samples, phases.begin(), [&](const Observation* sample) {
        return std::polar(1.0, 2 * std::numbers::pi * cycle.phase(sample->time_ns, tick_ns));
      });
      scores.emplace_back(cycle, score_of(phases, blocks));
    }
  }
  const double threshold = std::log(static_cast<double>(scores.size() * tests) / false_alarm_rate);
  std::erase_if(scores, [&](const Score& score) { return score.second < threshold; });
  if (scores.empty()) return std::nullopt;

  // A function that runs twice in each turn shows best at twice the loop's frequency.
  Cycle found = std::ranges::max(scores, {}, &Score::second).first;
  for (const auto& [cycle, score] : scores) {
    if (is_harmonic(found, cycle)) found = cycle;
  }
  return found;
}

}  // namespace

std::optional<Cycle> find_cycle(Window window, const StackGroups& groups, std::uint64_t tick_ns) {
  const Samples samples = choose_samples(window);
  const std::vector<Class> classes = choose_classes(samples, groups);
  if (classes.empty()) return std::nullopt;
  return best_cycle(samples, tick_ns, classes.size(), [&](const auto& phases, const auto& blocks) {
    double score = 0;
    for (const Class& members : classes) score = std::max(score, score_class(members, phases, blocks));
    return score;
  });
}

std::optional<Cycle> find_cycle_with_gap(Window window, std::uint64_t tick_ns) {
  const Samples samples = choose_samples(window);
  if (samples.size() < smallest_class) return std::nullopt;
  const double shortest_sum = smallest_imbalance * static_cast<double>(samples.size());
  return best_cycle(samples, tick_ns, 1, [&](const auto& phases, const auto& blocks) {
    return rayleigh(blocks, shortest_sum, [&](std::size_t i) { return phases[i]; });
  });
}

double running_share(Window window, Cycle cycle, std::uint64_t tick_ns) {
  constexpr std::size_t enough_spans = 8;
  struct Reading {
    double time_ns;
    double cpu_ns;
  };
  // Only a tick in the kernel brings the sum of the weights up to date.
  std::vector<Reading> readings;
  double cpu_ns = 0;
  for (const Observation& each : window) {
    cpu_ns += static_cast<double>(each.weight);
    if (each.evidence == Evidence::kernel_tick) readings.push_back({static_cast<double>(each.time_ns), cpu_ns});
  }
  const auto length_ns = static_cast<double>(cycle.ticks * tick_ns);
  const double slack_ns = static_cast<double>(tick_ns) / 2;
  std::vector<double> shares;
  for (std::size_t from = 0, to = 0; from < readings.size(); ++from) {
    const auto span_ns = [&] { return readings[to].time_ns - readings[from].time_ns; };
    for (to = std::max(to, from); to < readings.size() && span_ns() < length_ns - slack_ns;) ++to;
    if (to < readings.size() && span_ns() < length_ns + slack_ns)
      shares.push_back((readings[to].cpu_ns - readings[from].cpu_ns) / span_ns());
  }
  double share = cpu_ns / std::max(static_cast<double>(window.back().time_ns - window.front().time_ns), 1.0);
  if (shares.size() >= enough_spans) {
    const auto middle = shares.begin() + std::ssize(shares) / 2;
    std::ranges::nth_element(shares, middle);
    share = std::max(share, *middle);
  }
  return std::min(share, 1.0);
}

}  // namespace profrt::reading::aliasing
