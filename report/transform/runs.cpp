#include "report/transform/runs.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace profrt::transform {

using model::Id;
using model::none;

RunWeights::RunWeights(const model::Profile& profile) {
  std::vector<Id> by_start(profile.processes.size());
  std::iota(by_start.begin(), by_start.end(), 0);
  std::ranges::sort(by_start, {}, [&](Id id) { return profile.processes[id].started_unix_ns; });
  std::map<std::uint64_t, std::size_t> numbers;
  std::vector<std::size_t> run_of(by_start.size());
  // A peak is that of all runs together.
  for (const Id id : by_start) {
    const std::uint64_t key = profile.metric() != model::Metric::peak_bytes ? profile.processes[id].run_id : 0;
    run_of[id] = numbers.try_emplace(key, numbers.size()).first->second;
  }
  runs_.resize(numbers.size());

  for (const model::Sample& sample : profile.samples) {
    Id region = sample.region;
    while (region != none && profile.regions[region].parent != none) region = profile.regions[region].parent;
    runs_[run_of[profile.threads[sample.thread].process]][region != none ? profile.regions[region].name : ""].weight +=
        static_cast<double>(sample.weight);
  }
  for (const model::IterationCount& count : profile.iteration_counts)
    runs_[run_of[count.process]][count.benchmark].iterations += count.iterations;
}

std::vector<double> RunWeights::totals(std::span<const model::ComparedBenchmark> benchmarks) const {
  std::vector<double> all;
  for (const auto& run : runs_) {
    double& total = all.emplace_back();
    for (const auto& [name, part] : run) {
      const auto benchmark = std::ranges::find(benchmarks, name, &model::ComparedBenchmark::name);
      if (benchmarks.empty()) total += part.weight;
      if (benchmark != benchmarks.end() && part.iterations > 0)
        total += part.weight / part.iterations * benchmark->iterations;
    }
  }
  return all;
}

void scale_to_same_runs(model::Profile& base, const model::RunTotals& runs) {
  const double scale = static_cast<double>(runs.after.size()) / static_cast<double>(runs.before.size());
  for (model::Sample& sample : base.samples) sample.weight = std::llround(static_cast<double>(sample.weight) * scale);
}

}  // namespace profrt::transform
