#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/text/numbers.h"
#include "report/transform/select.h"

namespace profrt::transform {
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
    // Waiting for a lock is contention, or a deadlock, and never idleness.
    if (sample.is_blocked() && sample.wait != model::WaitKind::lock)
      waits[{sample.stack, sample.thread}] += sample.weight;
  }

  // Threads that come and go are doing the program's work, however much of it is waiting.
  const std::uint64_t long_life = lifetimes.empty() ? 0 : std::ranges::max(lifetimes) / 2;
  std::map<Id, std::vector<Id>> pools;  // By stack.
  for (const auto& [place, weight] : waits) {
    const auto [stack, id] = place;
    const model::Thread& thread = profile.threads[id];
    const bool is_main = thread.tid == profile.processes[thread.process].pid;
    if (!is_main && lifetimes[id] >= long_life && weight >= lifetimes[id] - lifetimes[id] / 50)
      pools[stack].push_back(id);
  }

  std::vector<bool> dropped(profile.threads.size());
  std::size_t count = 0;
  for (const auto& [stack, threads] : pools) {
    if (threads.size() < smallest_pool) continue;
    for (const Id thread : threads) dropped[thread] = true;
    count += threads.size();
  }
  if (count == 0) return;
  std::erase_if(profile.samples, [&](const model::Sample& sample) { return dropped[sample.thread]; });
  profile.filters.push_back({model::Filter::Kind::idle_threads, fmt::format("without {} (--idle-threads shows them)",
                                                                            text::counted(count, "idle pool thread"))});
}

}  // namespace profrt::transform
