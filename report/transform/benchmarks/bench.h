#pragma once

#include "report/model/profile.h"

namespace profrt::transform {

/// Keeps a benchmark harness's measured iterations. Each benchmark becomes a region and the root of its stacks.
/// Throws model::Failure, saying how to make them visible, if there is none.
void keep_benchmarks(model::Profile& profile);

/// For a report that is not about benchmarks: takes their numbers off the names of regions.
void drop_benchmark_numbers(model::Profile& profile);

}  // namespace profrt::transform
