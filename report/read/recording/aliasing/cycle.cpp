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
/// The distance between the mean phase of a class and that of the rest, as points in the unit circle. It is over 1 if
/// the class has a part of the loop to itself.
constexpr double smallest_contrast = 0.4;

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
  std::map<std::uint64_t, Class> by_context;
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
  std::ranges::stable_sort(classes, std::greater(), smaller_side);
  classes.resize(std::min(classes.size(), most_classes));
  return classes;
}

/// Where the class has nothing to do with the phase, each block's sum points in a random direction, and the result
/// exceeds z with a probability of about exp(-z) at most. It is 0 for a contrast too weak to matter.
double rayleigh(const Class& members, std::span<const Vector> phases, std::span<const std::uint64_t> blocks) {
  const auto size = static_cast<double>(members.size());
  const double share = size / static_cast<double>(phases.size());
  Vector sum;
  Vector block_sum;
  double variance = 0;
  auto next = members.begin();
  for (std::size_t i = 0; i < phases.size(); ++i) {
    const bool is_member = next != members.end() && *next == i;
    if (is_member) ++next;
    block_sum += (is_member ? 1 - share : -share) * phases[i];
    if (i + 1 < phases.size() && blocks[i + 1] == blocks[i]) continue;
    sum += block_sum;
    variance += std::norm(block_sum);
    block_sum = 0;
  }
  return std::abs(sum) >= smallest_contrast * size * (1 - share) ? std::norm(sum) / variance : 0;
}

bool is_harmonic(Cycle faster, Cycle of) { return faster.turns * of.ticks % (faster.ticks * of.turns) == 0; }

}  // namespace

std::optional<Cycle> find_cycle(Window window, const StackGroups& groups, std::uint64_t tick_ns) {
  const Samples samples = choose_samples(window);
  const std::vector<Class> classes = choose_classes(samples, groups);
  if (classes.empty()) return std::nullopt;
  std::vector<std::uint64_t> blocks;
  blocks.reserve(samples.size());
  for (const Observation* sample : samples) blocks.push_back(sample->time_ns / (ticks_in_block * tick_ns));

  using Score = std::pair<Cycle, double>;
  std::vector<Score> scores;
  std::vector<Vector> phases(samples.size());
  for (Cycle cycle; cycle.ticks <= most_ticks; ++cycle.ticks) {
    for (cycle.turns = 1; cycle.turns <= most_turns; ++cycle.turns) {
      if (std::gcd(cycle.turns, cycle.ticks) != 1) continue;
      std::ranges::transform(samples, phases.begin(), [&](const Observation* sample) {
        return std::polar(1.0, 2 * std::numbers::pi * cycle.phase(sample->time_ns, tick_ns));
      });
      double score = 0;
      for (const Class& members : classes) score = std::max(score, rayleigh(members, phases, blocks));
      scores.emplace_back(cycle, score);
    }
  }
  const double threshold = std::log(static_cast<double>(scores.size() * classes.size()) / false_alarm_rate);
  std::erase_if(scores, [&](const Score& score) { return score.second < threshold; });
  if (scores.empty()) return std::nullopt;

  // A function that runs twice in each turn shows best at twice the loop's frequency.
  Cycle found = std::ranges::max(scores, {}, &Score::second).first;
  for (const auto& [cycle, score] : scores) {
    if (is_harmonic(found, cycle)) found = cycle;
  }
  return found;
}

}  // namespace profrt::reading::aliasing
