#include "report/model/lifetimes.h"

#include <algorithm>

#include "report/model/sample_types.h"
#include "report/text/numbers.h"

namespace profrt::model {
namespace {

/// Says so if an end of the range cuts through an epoch that is long beside it.
void warn_of_rough_ends(Profile& profile, TimeRange range) {
  std::uint64_t longest_ns = 0;
  for (const HeapValues& values : profile.heap_values) {
    const Lifetime& times = values.lifetime;
    const auto is_inside = [&](std::uint64_t ns) { return times.born_ns < ns && ns < times.from_ns; };
    if (values.alloc_count != 0 && (is_inside(range.from_ns) || is_inside(range.to_ns)))
      longest_ns = std::max(longest_ns, times.from_ns - times.born_ns);
  }
  if (longest_ns > (std::min(range.to_ns, profile.duration_ns) - std::min(range.from_ns, profile.duration_ns)) / 20)
    warn(profile.warnings, {Warning::Kind::heap_range_rounded, {text::duration(longest_ns)}});
}

/// False if nothing is left.
bool limit(Sample& sample, HeapValues& values, TimeRange range, bool ends_early) {
  Lifetime& times = values.lifetime;
  if (!range.contains(times.born_ns)) {
    if (times.born_ns != Lifetime::born_earlier && times.born_ns >= range.to_ns) return false;
    values.alloc_bytes = values.alloc_count = sample.count = 0;
    times.born_ns = Lifetime::born_earlier;
  }
  times.from_ns = std::max(times.from_ns, range.from_ns);
  if (ends_early) {
    const bool is_live = times.covers(range.to_ns - 1);
    values.live_bytes = is_live ? times.bytes : 0;
    values.live_count = is_live ? times.count : 0;
    times.until_ns = std::min(times.until_ns, range.to_ns);
  }
  if (times.from_ns >= times.until_ns) times.bytes = times.count = values.live_bytes = values.live_count = 0;
  if (times.bytes == 0) values.peak_bytes = 0;
  values.growth_bytes = times.born_ns != Lifetime::born_earlier ? values.live_bytes : 0;
  sample.time_ns = std::max(sample.time_ns, range.from_ns);
  return values.alloc_bytes + values.alloc_count != 0 || times.bytes + times.count != 0;
}

void limit(std::vector<HeapPoint>& points, TimeRange range) {
  const auto first = std::ranges::upper_bound(points, range.from_ns, {}, &HeapPoint::time_ns);
  if (first != points.begin()) points.erase(points.begin(), first - 1)->time_ns = range.from_ns;
  std::erase_if(points, [&](const HeapPoint& point) { return point.time_ns >= range.to_ns; });
}

}  // namespace

std::vector<HeapPoint> live_over_time(std::span<const HeapValues> values) {
  std::vector<HeapPoint> changes;
  for (const HeapValues& each : values) {
    const Lifetime& times = each.lifetime;
    if (times.bytes == 0 || times.from_ns >= times.until_ns) continue;
    changes.push_back({times.from_ns, times.bytes});
    changes.push_back({times.until_ns, -times.bytes});
  }
  std::ranges::sort(changes, {}, &HeapPoint::time_ns);
  std::vector<HeapPoint> points;
  for (const auto [time_ns, change] : changes) {
    if (points.empty() || points.back().time_ns != time_ns)
      points.push_back({time_ns, points.empty() ? 0 : points.back().live_bytes});
    points.back().live_bytes += change;
  }
  return points;
}

void limit_heap(Profile& profile, TimeRange range) {
  if (range == TimeRange()) return;
  warn_of_rough_ends(profile, range);
  for (Sample& sample : profile.samples) {
    if (sample.heap == none) continue;
    HeapValues& values = profile.heap_values[sample.heap];
    const bool has_times = !are_only_totals(values);
    if (!has_times) warn(profile.warnings, {Warning::Kind::heap_has_only_totals});
    if (has_times ? !limit(sample, values, range, range.to_ns <= profile.duration_ns) : !range.contains(sample.time_ns))
      sample.stack = none;
  }
  std::erase_if(profile.samples, [](const Sample& sample) { return sample.stack == none; });
  limit(profile.heap_over_time, range);
  if (range.to_ns <= profile.duration_ns && !profile.heap_over_time.empty())
    profile.heap_over_time.push_back({range.to_ns, 0});
}

void recount_heap_over_time(Profile& profile) {
  std::vector<HeapValues> kept;
  for (const Sample& sample : profile.samples) {
    if (sample.heap != none) kept.push_back(profile.heap_values[sample.heap]);
  }
  if (std::ranges::any_of(kept, are_only_totals)) return;
  profile.heap_over_time = live_over_time(kept);
  std::erase_if(profile.heap_over_time, [&](const HeapPoint& point) { return point.time_ns > profile.duration_ns; });
}

void find_heap_peak(Profile& profile) {
  const auto peak = std::ranges::max_element(profile.heap_over_time, {}, &HeapPoint::live_bytes);
  for (HeapValues& values : profile.heap_values) {
    if (peak != profile.heap_over_time.end() && values.lifetime.bytes != 0)
      values.peak_bytes = values.lifetime.covers(peak->time_ns) ? values.lifetime.bytes : 0;
  }
  weigh_heap_samples(profile);
}

}  // namespace profrt::model
