#include "report/transform/benchmarks/attribution.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "format/benchmark.h"
#include "report/languages/languages.h"
#include "report/model/rewriter.h"

namespace profrt::transform {
namespace {

using format::benchmark_region_prefix;
using languages::Trait;
using model::Id;
using model::none;
using model::Profile;

std::vector<Position> find_positions(const Profile& profile, model::SourceText& sources) {
  const std::vector<Role> roles =
      for_functions(profile, [&](const auto& function) { return role_of(profile, function); });
  std::vector<Position> positions(profile.stacks.size());
  for (Id id = 0; id < positions.size(); ++id) {
    const auto [parent, frame] = profile.stacks[id];
    Position& position = positions[id];
    if (parent != none) position = positions[parent];
    const Role role = roles[profile.function_id(id)];
    if (position.loop != none) {
      // Without criterion's source, a batch is known by the call that collects its outputs.
      if (position.timed == Timed::unknown && parent == position.loop && profile.frames[frame].inlined) {
        if (has_trait(profile, profile.function_of(id), Trait::batch_routine)) position.timed = Timed::yes;
        if (has_trait(profile, profile.function_of(id), Trait::batch_setup)) position.timed = Timed::no;
      }
    } else if (role.harness != Harness::none) {
      position.harness = role.harness;
      position.awaits_entry = true;
      if (!role.iterates) continue;
      position.loop = id;
      position.timed = role.batched ? languages::is_timed(profile.frames[frame], sources) : Timed::yes;
    } else if (position.awaits_entry && profile.function_of(id).category == model::FrameCategory::user) {
      // libtest's wrapper around a benchmark is named after it, unless the name has lost its path.
      position.awaits_entry =
          position.harness == Harness::libtest && has_trait(profile, profile.function_of(id), Trait::libtest_wrapper);
      position.entry = id;
    }
  }
  return positions;
}

}  // namespace

std::string_view without_number(std::string_view region) {
  static const RE2 numbered(fmt::format(R"({}(/-?\d+)*#\d+)", benchmark_region_prefix));
  return RE2::FullMatch({region.data(), region.size()}, numbered) ? region.substr(0, region.rfind('#')) : region;
}

Attribution::Attribution(const Profile& profile)
    : profile_(profile), sources_(profile), positions_(find_positions(profile, sources_)) {
  for (Id id = 0; id < profile.regions.size(); ++id) {
    const model::Region& region = profile.regions[id];
    const Id outer = region.parent == none ? none : marks_[region.parent];
    marks_.push_back(region.name.starts_with(benchmark_region_prefix) ? id : outer);
  }
  place_criterion_results();
  find_callers_of_marks();
  number_namesakes();
}

// A numbered region holds one benchmark. So it can name the samples whose own stacks cannot, such as an incomplete one.
void Attribution::find_callers_of_marks() {
  std::vector<bool> is_numbered;
  is_numbered.reserve(profile_.regions.size());
  for (const model::Region& region : profile_.regions)
    is_numbered.push_back(without_number(region.name) != region.name);
  for (const model::Sample& sample : profile_.samples) {
    const Id mark = sample.region == none ? none : marks_[sample.region];
    if (mark != none && is_numbered[mark] && position(sample).entry != none)
      called_in_.try_emplace({profile_.threads[sample.thread].process, mark}, sample.stack);
  }
}

// Numbers are those of one process, so they are ranked there. In a benchmark's own name the rank stands for them, as it
// does not change when a benchmark is added before it.
void Attribution::number_namesakes() {
  const auto is_numbered = [](const model::Region& region) { return without_number(region.name) != region.name; };
  if (std::ranges::none_of(profile_.regions, is_numbered)) return;
  std::map<std::pair<Id, std::string>, std::map<std::uint64_t, std::set<Benchmark*>>> namesakes;
  std::set<const Benchmark*> seen;
  for (const model::Sample& sample : profile_.samples) {
    Benchmark* const found = find(sample);
    if (found == nullptr || found->mark == none || !seen.insert(found).second) continue;
    const std::string& region = profile_.regions[found->mark].name;
    const std::uint64_t number = std::strtoull(region.c_str() + region.rfind('#') + 1, nullptr, 10);
    if (is_numbered(profile_.regions[found->mark]))
      namesakes[{profile_.threads[sample.thread].process, found->name}][number].insert(found);
  }
  for (const auto& [key, by_number] : namesakes) {
    if (by_number.size() == 1) continue;
    int rank = 0;
    for (const auto& [number, benchmarks] : by_number) {
      ++rank;
      for (Benchmark* each : benchmarks) each->name = fmt::format("{} #{}", key.second, rank);
    }
  }
}

Id Attribution::entry_function(const Position& position) const {
  return profile_.function_id(position.entry == none ? position.loop : position.entry);
}

// criterion runs one benchmark at a time, and writes its result before the next. So a result belongs to the closure
// that ran last before it.
void Attribution::place_criterion_results() {
  std::map<std::pair<Id, std::uint64_t>, Id> by_end;
  for (Id id = 0; id < profile_.harness_results.size(); ++id) {
    const model::HarnessResult& result = profile_.harness_results[id];
    if (result.kind == model::HarnessResult::Kind::criterion) by_end[{result.process, result.end_ns}] = id;
  }
  if (by_end.empty()) return;

  std::map<Id, std::pair<std::uint64_t, Id>> last_samples;  // For each result, the time and the entry function.
  for (const model::Sample& sample : profile_.samples) {
    if (position(sample).loop == none) continue;
    const Id process = profile_.threads[sample.thread].process;
    const auto next = by_end.lower_bound({process, sample.time_ns + profile_.slice_ns});
    if (next == by_end.end() || next->first.first != process) continue;
    auto& last = last_samples[next->second];
    last = std::max(last, std::pair(sample.time_ns, entry_function(position(sample))));
  }
  for (const auto& [id, last] : last_samples) {
    const model::HarnessResult& result = profile_.harness_results[id];
    results_[{result.process, last.second}][result.end_ns] = id;
  }
}

Id Attribution::criterion_result(const model::Sample& sample) const {
  const auto results = results_.find({profile_.threads[sample.thread].process, entry_function(position(sample))});
  if (results == results_.end()) return none;
  const auto next = results->second.lower_bound(sample.time_ns + profile_.slice_ns);
  return (next == results->second.end() ? std::prev(next) : next)->second;
}

Benchmark* Attribution::find(const model::Sample& sample) {
  const Position& at = position(sample);
  const Id mark = sample.region == none ? none : marks_[sample.region];
  if (at.loop == none ? mark == none : at.timed != Timed::yes) return nullptr;

  const Id entry = at.entry == none ? at.loop : at.entry;
  const Id result = at.loop == none || mark != none ? none : criterion_result(sample);
  const auto [known, is_new] = benchmarks_.try_emplace({profile_.threads[sample.thread].process, entry, mark, result});
  if (!is_new) return &known->second;

  std::string name;
  if (mark != none) name = without_number(profile_.regions[mark].name).substr(benchmark_region_prefix.size());
  if (result != none) {
    name = profile_.harness_results[result].name;
  } else if (entry != none && (name.empty() || name.starts_with('/'))) {
    name = benchmark_name(at.harness, profile_.function_of(entry), sources_) + name;
  } else if (const auto other = called_in_.find({profile_.threads[sample.thread].process, mark});
             other != called_in_.end()) {
    const Position& called = positions_[other->second];
    name = benchmark_name(called.harness, profile_.function_of(called.entry), sources_) + name;
  }
  known->second = {name.empty() ? "benchmark" : name, at.harness, entry, mark, result};
  return &known->second;
}

}  // namespace profrt::transform
