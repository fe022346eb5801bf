#pragma once

// The heap's metrics, from the lifetimes of its blocks.

#include <span>
#include <vector>

#include "report/model/profile.h"

namespace profrt::model {

/// Whether they are from a profile of version 1, which does not say when its blocks were live.
[[nodiscard]] inline bool are_only_totals(const HeapValues& values) { return values.lifetime == Lifetime(); }

/// The bytes that are live, at each time that this changes.
[[nodiscard]] std::vector<HeapPoint> live_over_time(std::span<const HeapValues> values);

/// Leaves of the heap what happened in the range. Where that ends before the profile, its live blocks are those of that
/// moment. Otherwise each process counts with what it held at its own end.
void limit_heap(Profile& profile, TimeRange range);

/// Makes the heap over time that of the samples which are left.
void recount_heap_over_time(Profile& profile);

/// Gives the samples their bytes at the first peak of the heap over time, and weighs them anew.
void find_heap_peak(Profile& profile);

}  // namespace profrt::model
