#include "report/model/lifetimes.h"

#include <algorithm>

#include "report/model/sample_types.h"
#include "report/text/numbers.h"

namespace profrt::model {
namespace {

/// Says so if an end of the range cuts through an epoch that is long beside it, and that changes much.
void warn_of_rough_ends(Profile& profile, TimeRange range) {
  const std::uint64_t length_ns =
      std::min(range.to_ns, profile.duration_ns) - std::min(range.from_ns, profile.duration_ns);
  std::uint64_t longest_ns = 0;
  std::uint64_t bytes_in_doubt = 0;
  std::uint64_t live_bytes = 0;
  const auto check = [&](std::uint64_t first_ns, std::uint64_t last_ns, std::uint64_t bytes) {
    const auto is_inside = [&](std::uint64_t ns) { return first_ns < ns && ns < last_ns; };
    if (!is_inside(range.from_ns) && !is_inside(range.to_ns)) return;
    longest_ns = std::max(longest_ns, last_ns - first_ns);
    bytes_in_doubt += bytes;
  };
  for (const HeapValues& values : profile.heap_values) {
    const Lifetime& times = values.lifetime;
    if (values.alloc_count != 0) check(times.born_ns, times.from_ns, values.alloc_bytes);
    check(times.until_ns - times.doubt_ns, times.until_ns, times.bytes);
    if (times.covers(range.from_ns + length_ns)) live_bytes += times.bytes;
  }
  if (longest_ns > length_ns / 20 && bytes_in_doubt > live_bytes / 100)
    warn(profile.warnings, {Warning::Kind::heap_range_rounded, {text::duration(longest_ns)}});
}

/// When the heap's history ends. A profile that was saved with --to knows nothing past that.
std::uint64_t last_known_ns(const Profile& profile) {
  const auto is_end = [](const Filter& filter) { return filter.argument.starts_with("--to "); };
  if (std::ranges::none_of(profile.filters, is_end)) return profile.duration_ns;
  std::uint64_t last_ns = 0;
  for (const HeapValues& values : profile.heap_values) last_ns = std::max(last_ns, values.lifetime.until_ns);
  return std::min(last_ns, profile.duration_ns);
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
    if (is_live) times.doubt_ns = 0;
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
  const bool ends_early = range.to_ns <= last_known_ns(profile);
  for (Sample& sample : profile.samples) {
    if (sample.heap == none) continue;
    HeapValues& values = profile.heap_values[sample.heap];
    const bool has_times = !are_only_totals(values);
    if (!has_times) warn(profile.warnings, {Warning::Kind::heap_has_only_totals});
    if (has_times ? !limit(sample, values, range, ends_early) : !range.contains(sample.time_ns)) sample.stack = none;
  }
  std::erase_if(profile.samples, [](const Sample& sample) { return sample.stack == none; });
  limit(profile.heap_over_time, range);
  if (ends_early && !profile.heap_over_time.empty()) profile.heap_over_time.push_back({range.to_ns, 0});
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
