#include "integrations/serve/profile_sum.h"

#include "report/model/sample_types.h"
#include "report/write/subset.h"

namespace profrt::serve {

ProfileSum::ProfileSum(model::Metric metric) {
  sum_.sample_types = {{metric}};
  sum_.processes.emplace_back();
}

void ProfileSum::add(model::Profile profile, Part part) {
  adopt_tables(builder_, profile);
  if (!profile.processes.front().name.empty()) sum_.processes.front().name = profile.processes.front().name;
  if (part != Part::all_negated) add_stats(sum_.stats(), profile.stats());
  // pprof's values are signed, and these wrap round to them.
  const std::uint64_t sign = part == Part::all_negated ? -1 : 1;
  for (const model::Sample& sample : profile.samples) {
    const model::HeapValues values =
        sample.heap != model::none ? profile.heap_values[sample.heap] : model::HeapValues();
    if (part == Part::allocations && values.alloc_bytes + values.alloc_count == 0) continue;
    const std::string name = writing::thread_name(profile, profile.threads[sample.thread]);
    const auto [thread, is_new_thread] = threads_.try_emplace(name, sum_.threads.size());
    if (is_new_thread) sum_.threads.push_back({.name = name});
    const auto [row, is_new] =
        rows_.try_emplace({sample.stack, thread->second, sample.region, sample.labels}, sum_.samples.size());
    if (is_new) sum_.samples.push_back({sample.stack, thread->second, sample.region, sample.labels});
    model::Sample& total = sum_.samples[row->second];
    if (sample.heap == model::none) {
      total.weight += sample.weight;
      total.count += sample.count;
      continue;
    }
    if (is_new) {
      total.heap = sum_.heap_values.size();
      sum_.heap_values.emplace_back();
    }
    const std::uint64_t live_sign = part == Part::allocations ? 0 : sign;
    sum_.heap_values[total.heap] += {.alloc_bytes = sign * values.alloc_bytes,
                                     .alloc_count = sign * values.alloc_count,
                                     .live_bytes = live_sign * values.live_bytes,
                                     .live_count = live_sign * values.live_count};
  }
}

}  // namespace profrt::serve
