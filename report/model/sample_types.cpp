#include "report/model/sample_types.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/model/describe.h"
#include "report/model/failure.h"

namespace profrt::model {

const SampleType* find_type(std::span<const SampleType> types, Metric metric) {
  const auto found = std::ranges::find(types, metric, &SampleType::metric);
  return found == types.end() ? nullptr : &*found;
}

void add_stats(ProfileStats& sum, const ProfileStats& part) {
  if (sum.clock.empty()) sum.clock = part.clock;
  if (!part.clock.empty() && part.clock != sum.clock) sum.clock = "perf and posix";
  sum.requested_hz = std::max(sum.requested_hz, part.requested_hz);
  sum.watches_waits |= part.watches_waits;
  sum.thinning = std::max(sum.thinning, part.thinning);
  sum.heap_sample_bytes = std::max(sum.heap_sample_bytes, part.heap_sample_bytes);
  for (const auto field :
       {&ProfileStats::samples, &ProfileStats::dropped_samples, &ProfileStats::cpu_ns, &ProfileStats::paused_ns,
        &ProfileStats::overhead_ns, &ProfileStats::total, &ProfileStats::incomplete, &ProfileStats::unsampled,
        &ProfileStats::loading, &ProfileStats::waiting, &ProfileStats::ready, &ProfileStats::waiting_samples}) {
    sum.*field += part.*field;
  }
}

void weigh_heap_samples(Profile& profile) {
  const Metric metric = is_heap(profile.metric()) ? profile.metric() : Metric::alloc_bytes;
  for (Sample& sample : profile.samples) {
    if (sample.heap != none) sample.weight = profile.heap_values[sample.heap][metric];
  }
}

void keep_sample_types(Profile& profile, std::span<const Metric> metrics) {
  std::vector<SampleType> kept;
  for (const Metric metric : metrics) kept.push_back(*find_type(profile.sample_types, metric));
  profile.sample_types = std::move(kept);
  std::erase_if(profile.samples, [&](const Sample& sample) {
    return std::ranges::none_of(metrics, [&](Metric metric) { return has_value(sample, metric); });
  });
  weigh_heap_samples(profile);
  if (std::ranges::none_of(metrics, is_heap)) profile.heap_over_time.clear();
}

void weigh_by(Profile& profile, Metric metric) {
  if (find_type(profile.sample_types, metric) == nullptr) {
    throw Failure(
        fmt::format("--metric {} is for {} profiles, and this one holds {}.\n  Drop it, or record with PROFRT={}.",
                    name_of(metric), mode_name(metric), describe(profile.metric()), mode_name(metric)));
  }
  std::vector<Metric> metrics{metric};
  for (const SampleType& type : profile.sample_types) {
    if (type.metric != metric && is_heap(type.metric) && is_heap(metric)) metrics.push_back(type.metric);
  }
  keep_sample_types(profile, metrics);
}

}  // namespace profrt::model
