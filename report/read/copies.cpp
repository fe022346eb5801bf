#include "report/read/copies.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "report/model/lifetimes.h"
#include "report/model/sample_types.h"
#include "report/read/recording/reader.h"

namespace profrt::reading {
namespace {

using Identity = std::pair<std::uint32_t, std::uint64_t>;

/// Filters can cut a stack's root, so only its last frame is compared.
bool share_a_sample(const model::Profile& one, const model::Profile& other) {
  const auto key = [](const model::Profile& profile, const model::Sample& sample) {
    return std::tuple(profile.threads[sample.thread].tid, sample.time_ns, sample.weight, sample.count,
                      std::string_view(profile.function_of(sample.stack).name));
  };
  std::set<decltype(key(one, {}))> known;
  for (const model::Sample& sample : one.samples) known.insert(key(one, sample));
  return std::ranges::any_of(other.samples, [&](const model::Sample& sample) {
    return sample.count != 0 && known.contains(key(other, sample));
  });
}

/// One input's share of a process.
struct Copy {
  SavedPart* saved;  ///< Null for a recording.
  const Process* recorded;
  std::uint64_t duration_ns;

  [[nodiscard]] bool is_whole() const { return saved == nullptr || saved->profile.filters.empty(); }
  [[nodiscard]] bool overlaps(const Copy& other) const {
    return is_whole() || other.is_whole() || saved->profile.filters == other.saved->profile.filters ||
           share_a_sample(saved->profile, other.saved->profile);
  }
};

/// The figures of the heading cannot be told apart by process, so they shrink with the samples.
void drop_processes(model::Profile& profile, const std::set<Identity>& dropped) {
  std::vector<model::Id> process_ids;
  std::vector<model::Process> processes;
  for (const model::Process& process : profile.processes) {
    const bool stays = !dropped.contains({process.pid, process.started_unix_ns});
    process_ids.push_back(stays ? static_cast<model::Id>(processes.size()) : model::none);
    if (stays) processes.push_back(process);
  }
  profile.processes = std::move(processes);
  const auto is_gone = [&](model::Id process) { return process_ids[process] == model::none; };
  std::erase_if(profile.samples, [&](const auto& sample) { return is_gone(profile.threads[sample.thread].process); });
  std::erase_if(profile.harness_results, [&](const auto& result) { return is_gone(result.process); });
  std::erase_if(profile.iteration_counts, [&](const auto& count) { return is_gone(count.process); });
  for (model::Thread& thread : profile.threads)
    thread.process = is_gone(thread.process) ? 0 : process_ids[thread.process];
  for (auto& result : profile.harness_results) result.process = process_ids[result.process];
  for (auto& count : profile.iteration_counts) count.process = process_ids[count.process];
  recount_heap_over_time(profile);

  for (model::SampleType& type : profile.sample_types) {
    using Stats = model::ProfileStats;
    std::uint64_t total = 0;
    for (const model::Sample& sample : profile.samples) {
      if (!has_value(sample, type.metric)) continue;
      total += sample.heap != model::none ? profile.heap_values[sample.heap].alloc_bytes : sample.weight;
    }
    const double share = static_cast<double>(total) / static_cast<double>(std::max<std::uint64_t>(type.stats.total, 1));
    for (const auto field :
         {&Stats::samples, &Stats::cpu_ns, &Stats::overhead_ns, &Stats::incomplete, &Stats::unsampled, &Stats::loading,
          &Stats::waiting, &Stats::ready, &Stats::waiting_samples})
      type.stats.*field = static_cast<std::uint64_t>(static_cast<double>(type.stats.*field) * share);
    type.stats.total = total;
  }
}

}  // namespace

void drop_saved_copies(std::vector<Process>& recorded, std::vector<SavedPart>& saved,
                       std::vector<model::Warning>& warnings) {
  if (saved.empty()) return;
  std::map<Identity, std::vector<Copy>> copies;
  for (const std::vector<std::size_t>& chunks : group_chunks(recorded)) {
    const Process& first = recorded[chunks.front()];
    const Process& last = recorded[chunks.back()];
    copies[{first.key.pid, first.started_unix_ns}].push_back(
        {nullptr, &first, last.started_unix_ns + last.duration_ns - first.started_unix_ns});
  }
  for (SavedPart& part : saved) {
    for (const model::Process& process : part.profile.processes)
      copies[{process.pid, process.started_unix_ns}].push_back({&part, nullptr, process.duration_ns});
  }

  std::map<SavedPart*, std::set<Identity>> dropped;
  std::set<std::pair<std::uint64_t, std::uint32_t>> dropped_recordings;
  for (auto& [identity, all] : copies) {
    // A recording's header can lag behind its last sample, so of two that are about as long the recording stays.
    constexpr std::uint64_t lag_ns = 50'000'000;
    std::ranges::sort(all, std::greater(), [](const Copy& copy) {
      return std::tuple(copy.is_whole(), copy.duration_ns + (copy.saved == nullptr ? lag_ns : 0),
                        copy.saved != nullptr ? copy.saved->profile.samples.size() : 0, copy.saved);
    });
    for (auto copy = all.begin(); copy != all.end(); ++copy) {
      const auto is_better = [&](const Copy& other) { return other.saved != copy->saved && other.overlaps(*copy); };
      if (std::none_of(all.begin(), copy, is_better)) continue;
      if (copy->saved != nullptr) dropped[copy->saved].insert(identity);
      if (copy->saved == nullptr) dropped_recordings.insert({copy->recorded->recording_id, identity.first});
      warn(warnings, {model::Warning::Kind::copy_left_out,
                      {(copy->saved != nullptr ? copy->saved->file : copy->recorded->file).string()}});
    }
  }
  for (const auto& [part, identities] : dropped) drop_processes(part->profile, identities);
  std::erase_if(saved, [](const SavedPart& part) { return part.profile.processes.empty(); });
  std::erase_if(recorded, [&](const Process& process) {
    return dropped_recordings.contains({process.recording_id, process.key.pid});
  });
}

}  // namespace profrt::reading
