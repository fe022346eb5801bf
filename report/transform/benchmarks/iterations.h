#pragma once

// A harness runs a benchmark for a fixed time, so two runs weigh the same however fast the code is. They are compared
// by the cost of one iteration.

#include <vector>

#include "report/model/profile.h"

namespace profrt::transform {

/// Turns the harnesses' results into iteration counts. It must see all samples, so it comes before any filter.
void count_iterations(model::Profile& profile);

/// Scales the side that ran more iterations of a benchmark down to the other's number. Both have been through
/// keep_benchmarks. A benchmark that one side lacks, or whose iterations are not known, is left out, with a warning.
/// Throws model::Failure, with the way out, if that leaves nothing to compare.
[[nodiscard]] std::vector<model::ComparedBenchmark> scale_to_same_work(model::Profile& profile, model::Profile& base);

/// Sums the weights of each benchmark into `field`.
void weigh_benchmarks(const model::Profile& profile, std::vector<model::ComparedBenchmark>& benchmarks,
                      std::uint64_t model::ComparedBenchmark::* field);

}  // namespace profrt::transform
