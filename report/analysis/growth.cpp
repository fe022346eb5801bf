#include "report/analysis/growth.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/analysis/totals.h"

namespace profrt::analysis {
namespace {

constexpr double risk = 0.1;
/// More add nothing, and their averages would take memory.
constexpr std::size_t most_pairs = 500;

/// How many of the lowest averages lie under the bound: the largest sum of ranks that chance stays within so rarely.
std::size_t critical_rank_sum(std::size_t pairs) {
  std::vector<double> chances(pairs * (pairs + 1) / 2 + 1);
  chances[0] = 1;
  for (std::size_t rank = 1; rank <= pairs; ++rank) {
    for (std::size_t sum = chances.size(); sum-- > 0;)
      chances[sum] = (chances[sum] + (sum >= rank ? chances[sum - rank] : 0)) / 2;
  }
  std::partial_sum(chances.begin(), chances.end(), chances.begin());
  return std::max<std::ptrdiff_t>(std::ranges::upper_bound(chances, risk) - chances.begin(), 1) - 1;
}

/// A side may have nothing at all.
double ratio(double after, double before) { return (std::max(after, 0.0) + 1e-6) / (std::max(before, 0.0) + 1e-6); }

double mean(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

}  // namespace

Growth growth_of_pairs(std::span<const double> before, std::span<const double> after) {
  const std::size_t pairs = std::min({before.size(), after.size(), most_pairs});
  before = before.last(pairs);
  after = after.last(pairs);
  std::vector<double> averages;
  for (std::size_t i = 0; i < pairs; ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      averages.push_back(std::sqrt(ratio(after[i], before[i]) * ratio(after[j], before[j])));
  }
  std::ranges::sort(averages);
  const std::size_t last = averages.size() - 1;
  const std::size_t outside = critical_rank_sum(pairs);
  return {std::sqrt(averages[last / 2] * averages[last - last / 2]), averages[outside], averages[last - outside]};
}

Growth growth_of(const model::Profile& profile) {
  const auto& [before, after] = profile.base->runs;
  if (has_enough_runs(profile.base->runs)) return growth_of_pairs(before, after);
  const double margin = Noise(profile).margin(std::llround(mean(before)), std::llround(mean(after)));
  return {ratio(mean(after), mean(before)), ratio(std::ranges::min(after) - margin, std::ranges::max(before)),
          ratio(std::ranges::max(after) + margin, std::ranges::min(before))};
}

Id most_grown_function(const model::Profile& profile) {
  const auto charges = [&](std::span<const model::Sample> samples) {
    std::vector<double> weights(profile.functions.size());
    const UserCalls calls(profile);
    for (const model::Sample& sample : samples) {
      const Id stack = self_stack(profile, sample);
      weights[profile.function_id(calls[stack].site != none ? calls[stack].site : stack)] +=
          static_cast<double>(sample.weight);
    }
    return weights;
  };
  std::vector<double> changes = charges(profile.samples);
  std::ranges::transform(changes, charges(profile.base->samples), changes.begin(), std::minus());
  const auto most = std::ranges::max_element(changes);
  return most != changes.end() && *most > 0 ? static_cast<Id>(most - changes.begin()) : none;
}

}  // namespace profrt::analysis
