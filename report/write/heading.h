#pragma once

#include <string>
#include <vector>

#include "report/model/profile.h"

namespace profrt::writing {

/// A few lines on how far to trust the profile, and what its filters kept. They are the same in every format.
[[nodiscard]] std::vector<std::string> summary_lines(const model::Profile& profile);
/// The same for another of its metrics, in which the samples weigh `shown`.
[[nodiscard]] std::vector<std::string> summary_lines(const model::Profile& profile, model::Metric metric,
                                                     std::uint64_t shown);

}  // namespace profrt::writing
