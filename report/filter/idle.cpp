#include <fmt/format.h>

#include <map>

#include "report/filter/select.h"
#include "report/text/numbers.h"

namespace profrt::filter {
namespace {

using model::Id;

/// Fewer threads that wait in one place are more likely to be contending than idle.
constexpr std::size_t smallest_pool = 3;

}  // namespace

void thin_idle_threads(model::Profile& profile) {
  std::vector<std::uint64_t> lifetimes(profile.threads.size());
  std::map<std::pair<Id, Id>, std::uint64_t> waits;  // By stack and thread.
  for (const model::Sample& sample : profile.samples) {
    lifetimes[sample.thread] += sample.weight;
    if (sample.waiting) waits[{sample.stack, sample.thread}] += sample.weight;
  }

  std::map<Id, std::vector<Id>> pools;  // By stack.
  for (const auto& [place, weight] : waits) {
    const auto [stack, id] = place;
    const model::Thread& thread = profile.threads[id];
    const bool is_main = thread.tid == profile.processes[thread.process].pid;
    if (!is_main && weight >= lifetimes[id] - lifetimes[id] / 50) pools[stack].push_back(id);
  }

  std::vector<bool> dropped(profile.threads.size());
  std::size_t count = 0;
  for (const auto& [stack, threads] : pools) {
    if (threads.size() < smallest_pool) continue;
    for (std::size_t i = 1; i < threads.size(); ++i) dropped[threads[i]] = true;
    count += threads.size() - 1;
  }
  if (count == 0) return;
  std::erase_if(profile.samples, [&](const model::Sample& sample) { return dropped[sample.thread]; });
  profile.filters.push_back(
      fmt::format("without {} (--idle-threads shows them)", text::counted(count, "idle pool thread")));
}

}  // namespace profrt::filter
