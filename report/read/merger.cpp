#include "report/read/merger.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/model/describe.h"
#include "report/model/failure.h"
#include "report/model/sample_types.h"

namespace profrt::reading {

void Merger::add_sample_types(const model::Profile& part) {
  model::Profile& profile = builder_.profile();
  if (profile.processes.empty()) {
    profile.sample_types = part.sample_types;
    return;
  }
  const auto is_shared = [&](const model::SampleType& type) {
    return find_type(part.sample_types, type.metric) != nullptr;
  };
  if (std::ranges::none_of(profile.sample_types, is_shared)) {
    throw model::Failure(
        fmt::format("a {} profile ({}) cannot be merged with a {} profile ({}).\n"
                    "  Name the files of one mode{}.",
                    mode_name(part.metric()), title(part), mode_name(profile.metric()), title(profile),
                    has_all_metrics_ ? "" : ", or give a --metric that all of them have"));
  }
  const auto lacks = [&](const model::Profile& side, const model::SampleType& type) {
    if (find_type(side.sample_types, type.metric) != nullptr) return false;
    warn(profile.warnings, {model::Warning::Kind::mode_not_shared, {std::string(mode_name(type.metric))}});
    return true;
  };
  std::erase_if(profile.sample_types, [&](const model::SampleType& type) { return lacks(part, type); });
  for (const model::SampleType& type : part.sample_types) {
    if (!lacks(profile, type))
      add_stats(std::ranges::find(profile.sample_types, type.metric, &model::SampleType::metric)->stats, type.stats);
  }
}

void Merger::add(model::Profile part) {
  add_sample_types(part);
  model::Profile& profile = builder_.profile();
  if (profile.processes.empty()) profile.started_unix_ns = part.started_unix_ns;
  profile.started_unix_ns = std::min(profile.started_unix_ns, part.started_unix_ns);
  profile.duration_ns = std::max(profile.duration_ns, part.duration_ns);
  if (part.language != symbolize::Language::c_or_unknown) profile.language = part.language;
  for (const model::Warning& warning : part.warnings) warn(profile.warnings, warning);
  for (const model::Filter& filter : part.filters) {
    if (std::ranges::find(profile.filters, filter) == profile.filters.end()) profile.filters.push_back(filter);
  }

  slicer_.widen_to(part.slice_ns);
  for (model::Sample& sample : part.samples) {
    sample.thread += profile.threads.size();
    if (sample.heap != model::none) sample.heap += profile.heap_values.size();
  }
  profile.heap_values.insert(profile.heap_values.end(), part.heap_values.begin(), part.heap_values.end());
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
  add_heap(part.heap_over_time, part.duration_ns);
}

void Merger::add_heap(std::span<const model::HeapPoint> points, std::uint64_t last_ns) {
  std::uint64_t live = 0;
  for (const model::HeapPoint& point : points) {
    heap_changes_[point.time_ns] += static_cast<std::int64_t>(point.live_bytes - live);
    live = point.live_bytes;
  }
  if (live > 0) heap_changes_[last_ns + 1] -= static_cast<std::int64_t>(live);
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
  std::vector<model::Metric> shared(profile.sample_types.size());
  std::ranges::transform(profile.sample_types, shared.begin(), &model::SampleType::metric);
  keep_sample_types(profile, shared);
}

}  // namespace profrt::reading
