#include "report/transform/benchmarks/iterations.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "report/analysis/totals.h"
#include "report/model/failure.h"
#include "report/model/sample_types.h"
#include "report/transform/benchmarks/attribution.h"

namespace profrt::transform {
namespace {

using model::HarnessResult;
using model::Id;
using model::none;
using model::Profile;
using model::Sample;

/// A process's samples of one benchmark.
struct Tally {
  Harness harness = Harness::none;
  std::uint64_t first_ns = UINT64_MAX;
  std::map<Id, std::uint64_t> weights;  ///< Time, by criterion's result, which may be `none`.
  std::set<std::string> regions;
  bool is_unmarked = false;  ///< Some lie in no `bench:` region.
};

using Tallies = std::map<std::pair<Id, std::string>, Tally>;

Tallies tally(const Profile& profile) {
  Attribution attribution(profile);
  std::map<std::pair<Id, const Benchmark*>, std::pair<std::uint64_t, std::uint64_t>> sums;  // Weight and first time.
  for (const Sample& sample : profile.samples) {
    const Benchmark* benchmark = attribution.benchmark(sample);
    if (benchmark == nullptr) continue;
    auto& [weight, first_ns] =
        sums.try_emplace({profile.threads[sample.thread].process, benchmark}, 0, UINT64_MAX).first->second;
    if (sample.heap == none) weight += sample.weight;
    first_ns = std::min(first_ns, sample.time_ns);
  }
  Tallies tallies;
  for (const auto& [key, sum] : sums) {
    const auto [process, benchmark] = key;
    Tally& entry = tallies[{process, benchmark->name}];
    entry.harness = std::max(entry.harness, benchmark->harness);
    entry.weights[benchmark->result] += sum.first;
    entry.first_ns = std::min(entry.first_ns, sum.second);
    entry.is_unmarked = entry.is_unmarked || benchmark->mark == none;
    if (benchmark->mark != none) entry.regions.insert(profile.regions[benchmark->mark].name);
  }
  return tallies;
}

class Counter {
 public:
  explicit Counter(const Profile& profile)
      : results_(profile.harness_results),
        has_time_(find_type(profile.sample_types, model::Metric::cpu_time) != nullptr ||
                  profile.metric() == model::Metric::wall_time),
        is_used_(results_.size()) {
    for (const HarnessResult& result : results_) {
      if (result.iterations == 0) continue;
      Count& count = counts_[{result.process, result.name}];
      count.iterations += result.iterations;
      count.is_declared = result.kind == HarnessResult::Kind::declared;
    }
  }

  /// 0 if not known. Call it in the order in which the benchmarks ran.
  double iterations(Id process, const std::string& name, const Tally& tally) {
    double total = 0;
    if (!tally.is_unmarked) {
      for (const std::string& region : tally.regions) {
        const auto count = counts_.find({process, region});
        // Google Benchmark enters a region for any number of iterations.
        if (count == counts_.end() || (tally.harness == Harness::google && !count->second.is_declared)) return 0;
        total += static_cast<double>(count->second.iterations);
      }
      return total;
    }
    // A time for each iteration does not say how many allocated these bytes.
    if (!has_time_) return 0;
    for (const auto& [criterions, weight] : tally.weights) {
      const Id result = tally.harness == Harness::libtest ? take_libtest_result(process, name) : criterions;
      if (result == none || results_[result].iteration_ns <= 0) return 0;
      total += static_cast<double>(weight) / results_[result].iteration_ns;
    }
    return total;
  }

 private:
  struct Count {
    std::uint64_t iterations = 0;
    bool is_declared = false;
  };

  Id take_libtest_result(Id process, const std::string& name) {
    Id found = none;
    for (Id id = 0; id < results_.size(); ++id) {
      const HarnessResult& result = results_[id];
      if (result.kind != HarnessResult::Kind::libtest || is_used_[id] ||
          !languages::is_libtests_name(result.name, name))
        continue;
      // The nearest run that starts at or before this process is its own.
      if (result.process <= process && (found == none || result.process > results_[found].process)) found = id;
    }
    if (found != none) is_used_[found] = true;
    return found;
  }

  const std::vector<HarnessResult>& results_;
  bool has_time_;
  std::vector<bool> is_used_;
  std::map<std::pair<Id, std::string>, Count> counts_;
};

/// For each region, the outermost that holds it: after keep_benchmarks, a benchmark.
std::vector<Id> outermost_regions(const Profile& profile) {
  std::vector<Id> roots;
  roots.reserve(profile.regions.size());
  for (const model::Region& region : profile.regions)
    roots.push_back(region.parent == none ? roots.size() : roots[region.parent]);
  return roots;
}

/// One side's benchmarks, of those that the filters left.
class Side {
 public:
  struct Entry {
    double iterations = 0;
    std::string advice;  ///< Not empty if the iterations are not known.
    double scale = 0;
  };

  explicit Side(Profile& profile) : profile_(profile), roots_(outermost_regions(profile)) {
    std::map<std::pair<Id, std::string_view>, const model::IterationCount*> counts;
    for (const model::IterationCount& count : profile.iteration_counts)
      counts[{count.process, count.benchmark}] = &count;
    std::set<std::pair<Id, Id>> sampled;
    for (const Sample& sample : profile.samples) {
      if (sample.region != none) sampled.insert({profile.threads[sample.thread].process, roots_[sample.region]});
    }
    for (const auto& [process, root] : sampled) {
      const std::string& name = profile.regions[root].name;
      const auto count = counts.find({process, name});
      Entry& entry = entries[name];
      if (count != counts.end() && count->second->iterations > 0) {
        entry.iterations += count->second->iterations;
      } else {
        entry.advice = count != counts.end() ? count->second->advice : "";
        if (entry.advice.empty()) entry.advice = how_to_count(Harness::none);
      }
    }
  }

  /// Applies each entry's scale. One of 0 drops the benchmark.
  void scale() {
    std::vector<double> scales;
    scales.reserve(roots_.size());
    for (const Id root : roots_) {
      const auto entry = entries.find(profile_.regions[root].name);
      scales.push_back(entry == entries.end() ? 1 : entry->second.scale);
    }
    std::erase_if(profile_.samples,
                  [&](const Sample& sample) { return sample.region != none && scales[sample.region] == 0; });
    for (Sample& sample : profile_.samples) {
      if (sample.region == none) continue;
      const auto apply = [&](std::uint64_t& value) {
        value = std::llround(static_cast<double>(value) * scales[sample.region]);
      };
      apply(sample.weight);
      if (sample.heap == none) continue;
      for (const model::SampleType& type : profile_.sample_types) apply(profile_.heap_values[sample.heap][type.metric]);
    }
  }

  std::map<std::string, Entry> entries;

 private:
  Profile& profile_;
  std::vector<Id> roots_;
};

}  // namespace

void count_iterations(Profile& profile) {
  const Tallies tallies = tally(profile);
  std::vector<const Tallies::value_type*> in_order;
  for (const auto& entry : tallies) in_order.push_back(&entry);
  std::ranges::sort(in_order, {}, [](const auto* entry) { return std::pair(entry->second.first_ns, entry); });

  // A saved profile brings its counts, which were made before its filters.
  std::set<std::pair<Id, std::string>> counted;
  for (const model::IterationCount& count : profile.iteration_counts) counted.insert({count.process, count.benchmark});
  Counter counter(profile);
  for (const auto* entry : in_order) {
    if (counted.contains(entry->first)) continue;
    const auto& [process, name] = entry->first;
    const double iterations = counter.iterations(process, name, entry->second);
    const Harness harness = entry->second.is_unmarked ? entry->second.harness : Harness::none;
    profile.iteration_counts.push_back(
        {process, name, iterations, std::string(iterations > 0 ? "" : how_to_count(harness))});
  }
}

std::vector<model::ComparedBenchmark> scale_to_same_work(Profile& profile, Profile& base) {
  Side after(profile);
  Side before(base);
  std::vector<model::ComparedBenchmark> compared;
  std::map<std::string, std::vector<std::string>> left_out;  // By advice, which is empty if one side lacks them.
  const auto leave_out = [&](const std::string& name, const std::string& advice) { left_out[advice].push_back(name); };
  for (auto& [name, old] : before.entries) {
    if (!after.entries.contains(name)) leave_out(name, old.advice);
  }
  for (auto& [name, now] : after.entries) {
    const auto found = before.entries.find(name);
    if (found == before.entries.end() || !now.advice.empty() || !found->second.advice.empty()) {
      leave_out(name, found == before.entries.end() || !now.advice.empty() ? now.advice : found->second.advice);
      continue;
    }
    // Scaling down shrinks the sampling error too, so the margin for noise stays wide enough.
    Side::Entry& old = found->second;
    const double iterations = std::min(now.iterations, old.iterations);
    now.scale = iterations / now.iterations;
    old.scale = iterations / old.iterations;
    compared.push_back({name, iterations});
  }
  std::vector<model::Warning> warnings;
  for (const auto& [advice, names] : left_out) {
    using Kind = model::Warning::Kind;
    warnings.push_back({advice.empty() ? Kind::benchmark_on_one_side : Kind::iterations_not_counted,
                        {fmt::format("{}", fmt::join(names, ", ")), advice}});
  }
  if (compared.empty() && !warnings.empty())
    throw model::Failure(fmt::format("{}", fmt::join(to_text(warnings), "\n  ")));
  for (const model::Warning& warning : warnings) warn(profile.warnings, warning);
  after.scale();
  before.scale();
  return compared;
}

void weigh_benchmarks(const Profile& profile, std::vector<model::ComparedBenchmark>& benchmarks,
                      std::uint64_t model::ComparedBenchmark::* field) {
  const std::vector<std::uint64_t> weights = analysis::region_weights(profile);
  for (Id id = 0; id < weights.size(); ++id) {
    if (profile.regions[id].parent != none) continue;
    const auto found = std::ranges::find(benchmarks, profile.regions[id].name, &model::ComparedBenchmark::name);
    if (found != benchmarks.end()) (*found).*field = weights[id];
  }
}

}  // namespace profrt::transform
