#pragma once

// Whether a program got slower, on a machine whose own speed varies from run to run.

#include <cstddef>
#include <span>

#include "report/model/profile.h"

namespace profrt::analysis {

/// With fewer a side, their spread says too little.
inline constexpr std::size_t enough_runs = 5;

/// As ratios of after to before.
struct Growth {
  double likeliest = 1;
  /// The true ratio is above the first, and below the second, each with 90% confidence.
  double least = 1;
  double most = 1;
};

/// Runs pair up in their order, so that a slow spell of the machine hits both sides. The estimate is the
/// Hodges-Lehmann one and its bounds are Wilcoxon's, which a few disturbed runs do not move.
[[nodiscard]] Growth growth_of_pairs(std::span<const double> before, std::span<const double> after);

/// For a profile whose base has totals by run. With too few, the bounds are those of the extreme runs, widened by the
/// noise of sampling.
[[nodiscard]] Growth growth_of(const model::Profile& profile);

[[nodiscard]] inline bool has_enough_runs(const model::RunTotals& runs) {
  return runs.before.size() >= enough_runs && runs.after.size() >= enough_runs;
}

/// The user's function that grew most, with the libraries it calls; failing that, any. `none` if none grew.
[[nodiscard]] model::Id most_grown_function(const model::Profile& profile);

}  // namespace profrt::analysis
