#pragma once

// Choosing among a profile's sample types.

#include <span>
#include <vector>

#include "report/model/profile.h"

namespace profrt::model {

/// Null if there is none.
[[nodiscard]] const SampleType* find_type(std::span<const SampleType> types, Metric metric);

/// Whether the sample's values include `metric`.
[[nodiscard]] constexpr bool has_value(const Sample& sample, Metric metric) {
  return (sample.heap != none) == is_heap(metric) && !(sample.waiting && metric == Metric::cpu_time);
}

void add_stats(ProfileStats& sum, const ProfileStats& part);

/// Makes each heap sample's weight its value in the profile's metric.
void weigh_heap_samples(Profile& profile);

/// Keeps the sample types of `metrics`, which the profile has, in that order, and the samples that have values in them.
void keep_sample_types(Profile& profile, std::span<const Metric> metrics);

/// Weighs the samples by `metric`, and drops those of other modes. Throws Failure if the profile does not have it.
void weigh_by(Profile& profile, Metric metric);

}  // namespace profrt::model
