#include "report/read/heap_ends.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "report/model/lifetimes.h"
#include "report/read/recording/reader.h"

namespace profrt::reading {

void HeapEnds::add(const Recording& chunk, std::uint64_t start_ns, std::size_t first_value, std::size_t value_count) {
  for (const auto [pid, time_ns] : chunk.killed_children) killed_.insert({pid, start_ns + time_ns});
  const std::uint64_t end_ns = start_ns + chunk.process.duration_ns;
  // A chunk in which the heap never changed does not repeat its blocks.
  if (!chunk.has_heap_epochs && !chunks_.empty() && chunks_.back().process.recording_id == chunk.process.recording_id) {
    chunks_.back().end_ns = end_ns;
    chunks_.back().process.exited = chunk.process.exited;
    chunks_.back().process.runs_until_unix_ns = chunk.process.runs_until_unix_ns;
  } else {
    chunks_.push_back({chunk.process, start_ns, end_ns, first_value, value_count});
  }
}

std::vector<model::HeapPoint> HeapEnds::finish(model::Profile& profile, bool is_ring) const {
  std::vector<Process> processes(chunks_.size());
  std::ranges::transform(chunks_, processes.begin(), &Chunk::process);
  const std::vector<std::uint64_t> runs = run_starts(processes);
  std::map<std::uint64_t, std::uint64_t> run_ends;
  // What takes a heap's place: a later chunk, or the next program of the same process.
  std::set<std::tuple<std::uint32_t, std::uint64_t, std::uint64_t>> starts;
  for (std::size_t i = 0; i < chunks_.size(); ++i) {
    run_ends[runs[i]] = std::max(run_ends[runs[i]], chunks_[i].end_ns);
    starts.insert({processes[i].key.pid, runs[i], chunks_[i].start_ns});
  }

  for (std::size_t i = 0; i < chunks_.size(); ++i) {
    const Chunk& chunk = chunks_[i];
    const std::uint32_t pid = chunk.process.key.pid;
    std::uint64_t until_ns = (chunk.process.exited || is_ring ? chunk.end_ns : run_ends[runs[i]]) + 1;
    if (chunk.process.runs_until_unix_ns != 0) until_ns = profile.duration_ns + 1;
    if (const auto death = killed_.lower_bound({pid, chunk.start_ns}); death != killed_.end() && death->first == pid)
      until_ns = std::min(until_ns, std::max(death->second, chunk.end_ns + 1));
    const auto next = starts.upper_bound({pid, runs[i], chunk.start_ns});
    const bool is_replaced = next != starts.end() && std::get<0>(*next) == pid && std::get<1>(*next) == runs[i];
    if (is_replaced) until_ns = std::min(until_ns, std::get<2>(*next));
    const bool goes_on = i + 1 < chunks_.size() && chunk.process.recording_id != 0 &&
                         chunks_[i + 1].process.recording_id == chunk.process.recording_id;
    if (goes_on) until_ns = chunks_[i + 1].start_ns;

    for (model::HeapValues& values : std::span(profile.heap_values).subspan(chunk.first_value, chunk.value_count)) {
      model::Lifetime& times = values.lifetime;
      if (times.until_ns != model::never_ns) continue;
      times.until_ns = goes_on ? until_ns : std::max(until_ns, times.from_ns + 1);
      // A recording that is stopped counts as exited, so this is an exec.
      if (goes_on || (is_replaced && !chunk.process.exited) || (is_ring && until_ns <= profile.duration_ns)) continue;
      values.live_bytes = times.bytes;
      values.live_count = times.count;
      if (times.born_ns != model::Lifetime::born_earlier) values.growth_bytes = times.bytes;
    }
  }
  return live_over_time(profile.heap_values);
}

}  // namespace profrt::reading
