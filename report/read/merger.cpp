#include "report/read/merger.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "report/model/describe.h"
#include "report/model/failure.h"

namespace profrt::reading {

using model::ProfileStats;

void add_stats(ProfileStats& sum, const ProfileStats& part) {
  if (sum.clock.empty()) sum.clock = part.clock;
  if (!part.clock.empty() && part.clock != sum.clock) sum.clock = "perf and posix";
  sum.requested_hz = std::max(sum.requested_hz, part.requested_hz);
  sum.thinning = std::max(sum.thinning, part.thinning);
  sum.heap_sample_bytes = std::max(sum.heap_sample_bytes, part.heap_sample_bytes);
  for (const auto field :
       {&ProfileStats::samples, &ProfileStats::dropped_samples, &ProfileStats::cpu_ns, &ProfileStats::paused_ns,
        &ProfileStats::overhead_ns, &ProfileStats::total, &ProfileStats::incomplete, &ProfileStats::unsampled,
        &ProfileStats::loading, &ProfileStats::waiting, &ProfileStats::waiting_samples}) {
    sum.*field += part.*field;
  }
}

std::vector<std::uint64_t> lay_out(std::span<const Span> spans) {
  std::vector<std::size_t> order(spans.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return spans[i].start_unix_ns; });

  std::vector<std::uint64_t> starts(spans.size());
  std::uint64_t skipped = 0;
  std::uint64_t end = 0;
  for (const std::size_t i : order) {
    const auto [start, duration] = spans[i];
    if (start > end) skipped += start - end;
    starts[i] = start - skipped;
    end = std::max(end, start + duration);
  }
  return starts;
}

void Merger::add(model::Profile part) {
  model::Profile& profile = builder_.profile();
  if (profile.processes.empty()) {
    profile.metric = part.metric;
    profile.started_unix_ns = part.started_unix_ns;
  } else if (part.metric != profile.metric) {
    throw model::Failure(
        fmt::format("a {} profile ({}) cannot be merged with a {} profile ({}).\n"
                    "  Name the files of one mode, or record each mode into its own PROFRT_OUT.",
                    mode_name(part.metric), title(part), mode_name(profile.metric), title(profile)));
  }
  profile.started_unix_ns = std::min(profile.started_unix_ns, part.started_unix_ns);
  profile.duration_ns = std::max(profile.duration_ns, part.duration_ns);
  if (part.language != symbolize::Language::c_or_unknown) profile.language = part.language;
  add_stats(profile.stats, part.stats);
  for (const std::string& warning : part.warnings) warn(profile, warning);
  for (const std::string& filter : part.filters) {
    if (std::ranges::find(profile.filters, filter) == profile.filters.end()) profile.filters.push_back(filter);
  }

  slicer_.widen_to(part.slice_ns);
  for (model::Sample& sample : part.samples) sample.thread += profile.threads.size();
  slicer_.add(std::move(part.samples));
  for (model::Thread thread : part.threads) {
    thread.process += profile.processes.size();
    profile.threads.push_back(thread);
  }
  const auto append = [&](auto& table, auto& entries) {
    for (auto& entry : entries) entry.process += profile.processes.size();
    table.insert(table.end(), entries.begin(), entries.end());
  };
  append(profile.harness_results, part.harness_results);
  append(profile.iteration_counts, part.iteration_counts);
  profile.processes.insert(profile.processes.end(), part.processes.begin(), part.processes.end());

  std::uint64_t live = 0;
  for (const model::HeapPoint& point : part.heap_over_time) {
    heap_changes_[point.time_ns] += static_cast<std::int64_t>(point.live_bytes - live);
    live = point.live_bytes;
  }
  if (live > 0) heap_changes_[part.duration_ns + 1] -= static_cast<std::int64_t>(live);
}

void Merger::finish() {
  model::Profile& profile = builder_.profile();
  profile.samples = slicer_.take();
  profile.slice_ns = slicer_.slice_ns();
  std::uint64_t live = 0;
  for (const auto& [time_ns, change] : heap_changes_) {
    live += static_cast<std::uint64_t>(change);
    if (time_ns <= profile.duration_ns) profile.heap_over_time.push_back({time_ns, live});
  }
}

}  // namespace profrt::reading
