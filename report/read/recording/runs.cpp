// Which profiles belong together.

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "report/read/recording/reader.h"

namespace profrt::reading {
namespace {

/// Version 1 has no id, and only one chunk.
auto recording_of(const Process& process) {
  return std::tuple(process.recording_id != 0 ? process.recording_id : process.started_unix_ns, process.run_id,
                    process.key.pid, process.key.start_ticks);
}

std::vector<const Process*> oldest_first(std::span<const Process> processes) {
  std::vector<const Process*> by_age;
  for (const Process& process : processes) by_age.push_back(&process);
  std::ranges::sort(by_age, {}, [](const Process* process) { return std::pair(process->started_unix_ns, process); });
  return by_age;
}

/// For each process, the index of the first of its run. A later one joins a run by its id, by being a later image of
/// one of its processes, or by descending from one. Each `profrt record -p` is a run of its own.
std::vector<std::size_t> find_leaders(std::span<const Process* const> by_age) {
  std::map<std::uint64_t, std::size_t> run_by_id;
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::size_t> run_by_key;
  std::vector<std::size_t> runs;
  for (const Process* process : by_age) {
    std::optional<std::size_t> run;
    if (const auto same = run_by_id.find(process->run_id); same != run_by_id.end()) run = same->second;
    const auto try_key = [&](const ProcessKey& key) {
      const auto found = run_by_key.find({key.pid, key.start_ticks});
      if (!run && !process->was_asked_for && found != run_by_key.end()) run = found->second;
    };
    try_key(process->key);
    std::ranges::for_each(process->ancestors, try_key);

    runs.push_back(run.value_or(runs.size()));
    run_by_id.emplace(process->run_id, runs.back());
    // With no start time, as where /proc is not mounted, a pid says nothing: in a container every run has the same.
    if (process->key.start_ticks != 0) run_by_key[{process->key.pid, process->key.start_ticks}] = runs.back();
  }
  return runs;
}

}  // namespace

void drop_copies(std::vector<Process>& processes) {
  std::map<std::pair<decltype(recording_of({})), std::uint64_t>, std::size_t> places;
  std::vector<Process> kept;
  for (Process& process : processes) {
    const auto [place, is_new] = places.try_emplace({recording_of(process), process.chunk}, kept.size());
    // A heap's counters change in place, so a later copy need not be longer.
    const auto length = [](const Process& copy) { return std::pair(copy.used_bytes, copy.duration_ns); };
    // One whose first record is damaged has nothing to be known by.
    if (is_new || process.started_unix_ns == 0) {
      kept.push_back(std::move(process));
    } else if (length(process) > length(kept[place->second])) {
      kept[place->second] = std::move(process);
    }
  }
  processes = std::move(kept);
}

std::vector<std::vector<std::size_t>> group_chunks(std::span<const Process> processes) {
  std::map<decltype(recording_of({})), std::size_t> places;
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < processes.size(); ++i) {
    const auto [place, is_new] = places.try_emplace(recording_of(processes[i]), groups.size());
    (is_new || processes[i].started_unix_ns == 0 ? groups.emplace_back() : groups[place->second]).push_back(i);
  }
  for (std::vector<std::size_t>& group : groups)
    std::ranges::sort(group, {}, [&](std::size_t i) { return processes[i].chunk; });
  return groups;
}

std::vector<std::uint64_t> run_starts(std::span<const Process> processes) {
  std::vector<std::uint64_t> starts(processes.size());
  const std::vector<const Process*> by_age = oldest_first(processes);
  const std::vector<std::size_t> leaders = find_leaders(by_age);
  for (std::size_t i = 0; i < by_age.size(); ++i)
    starts[by_age[i] - processes.data()] = by_age[leaders[i]]->started_unix_ns;
  return starts;
}

std::vector<Process> newest_run(std::span<const Process> processes) {
  const std::vector<const Process*> by_age = oldest_first(processes);
  const std::vector<std::size_t> runs = find_leaders(by_age);
  std::vector<Process> newest;
  const std::size_t last = runs.empty() ? 0 : std::ranges::max(runs);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (runs[i] == last) newest.push_back(*by_age[i]);
  }
  return newest;
}

std::uint64_t cpu_ns_in_earlier_images(const Process& process, std::span<const Process> processes) {
  std::uint64_t shown = 0;
  for (const Process& other : processes) {
    if (other.key == process.key && other.started_unix_ns < process.started_unix_ns)
      shown = std::max(shown, other.cpu_ns_left_out + other.cpu_ns);
  }
  return std::min(shown - std::min(shown, process.cpu_ns_left_out), process.cpu_ns_before_start);
}

}  // namespace profrt::reading
