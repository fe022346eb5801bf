#include "report/transform/copies.h"

#include <algorithm>
#include <set>

#include "report/model/lifetimes.h"

namespace profrt::transform {

bool are_copies(const model::Profile& earlier, const model::Profile& later) {
  std::set<std::pair<std::uint32_t, std::uint64_t>> known;
  for (const model::Process& process : later.processes) known.insert({process.pid, process.started_unix_ns});
  const auto is_known = [&](const model::Process& process) {
    return known.contains({process.pid, process.started_unix_ns});
  };
  return earlier.started_unix_ns == later.started_unix_ns && earlier.duration_ns <= later.duration_ns &&
         earlier.filters == later.filters && std::ranges::all_of(earlier.processes, is_known);
}

std::vector<model::Sample> live_in_both(const model::Profile& earlier, const model::Profile& later) {
  std::vector<model::Sample> shared;
  if (later.metric() != model::Metric::live_bytes && later.metric() != model::Metric::growth_bytes) return shared;
  for (const model::Sample& sample : later.samples) {
    const model::HeapValues& values = later.heap_values[sample.heap];
    if (sample.weight != 0 && !are_only_totals(values) && values.lifetime.from_ns <= earlier.duration_ns)
      shared.push_back({.stack = sample.stack, .weight = sample.weight});
  }
  return shared;
}

}  // namespace profrt::transform
