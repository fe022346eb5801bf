#include "report/read/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/model/failure.h"
#include "report/text/numbers.h"
#include "report/text/times.h"

namespace profrt::reading {
namespace {

using model::never_ns;
using model::TimeRange;

/// Returns the end of the last.
std::uint64_t place(std::span<const Span> spans, Timeline& timeline) {
  std::vector<std::size_t> order(spans.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return spans[i].start_unix_ns; });

  timeline.starts.resize(spans.size());
  std::uint64_t skipped = 0;
  std::uint64_t end = 0;
  for (const std::size_t i : order) {
    const auto [start, duration] = spans[i];
    if (start > end && (end == 0 || !timeline.follows_calendar)) skipped += start - end;
    timeline.starts[i] = start - skipped;
    end = std::max(end, start + duration);
  }
  return end - skipped;
}

}  // namespace

Timeline lay_out(std::span<const Span> spans, const model::Period& period, std::optional<TimeRange> extent) {
  Timeline timeline{.follows_calendar = extent || period.needs_calendar()};
  const std::uint64_t duration_ns = place(spans, timeline);
  const std::uint64_t origin =
      timeline.follows_calendar && !spans.empty() ? std::ranges::min(spans, {}, &Span::start_unix_ns).start_unix_ns : 0;
  const TimeRange whole = extent.value_or(TimeRange{origin, origin + duration_ns});
  const TimeRange range = resolve(period, whole);
  const auto spell = timeline.follows_calendar ? text::date : text::duration;
  if (range.from_ns >= range.to_ns) {
    throw model::Failure(
        fmt::format("--to, at {}, must be later than --from, at {}.", spell(range.to_ns), spell(range.from_ns)));
  }

  const auto on_timeline = [&](std::uint64_t ns) { return ns == never_ns ? ns : ns - std::min(ns, origin); };
  timeline.range = {on_timeline(range.from_ns), on_timeline(range.to_ns)};
  if (extent) timeline.least_duration_ns = on_timeline(std::min(range.to_ns, extent->to_ns));
  if (range.from_ns > 0) timeline.filters.push_back({.argument = "--from " + spell(range.from_ns)});
  if (period.to) timeline.filters.push_back({.argument = "--to " + spell(range.to_ns)});
  timeline.miss = fmt::format("the time range matches no sample.\n  The profile runs from {} to {}.",
                              timeline.follows_calendar ? spell(whole.from_ns) : "0", spell(whole.to_ns));
  return timeline;
}

bool cut_to(TimeRange range, model::Sample& sample, std::uint64_t slice_ns) {
  if (!sample.waiting || range == TimeRange()) return range.contains(sample.time_ns);
  // As the page reckons, which knows times only by their slices.
  const std::uint64_t end = sample.time_ns - sample.time_ns % slice_ns + slice_ns;
  const std::uint64_t start = end - std::min(end, std::max(sample.weight, slice_ns));
  const TimeRange kept{std::max(start, range.from_ns), std::min(end, range.to_ns)};
  if (kept.from_ns >= kept.to_ns) return false;
  const double share = static_cast<double>(kept.to_ns - kept.from_ns) / static_cast<double>(end - start);
  sample.weight = std::llround(static_cast<double>(sample.weight) * share);
  sample.time_ns = std::clamp(sample.time_ns, kept.from_ns, kept.to_ns - 1);
  return true;
}

}  // namespace profrt::reading
