#include "report/read/recording/tally.h"

namespace profrt::reading {
namespace {

void count(model::ProfileStats& stats, const Sample& sample, FrameKind root) {
  stats.total += sample.weight;
  stats.samples += sample.count;
  if (root == FrameKind::incomplete) stats.incomplete += sample.weight;
  if (root == FrameKind::unsampled) stats.unsampled += sample.weight;
  if (root == FrameKind::loading) stats.loading += sample.weight;
  if (!sample.waiting) return;
  stats.waiting += sample.weight;
  if (sample.is_ready()) stats.ready += sample.weight;
  stats.waiting_samples += sample.count;
}

}  // namespace

FrameKind Tally::root_of(std::uint32_t stack) {
  while (roots_.size() <= stack) {
    const auto [parent, frame] = recording_.stacks[roots_.size()];
    roots_.push_back(parent == none ? recording_.frames[frame].kind : FrameKind{roots_[parent]});
  }
  return roots_[stack];
}

void Tally::add(const Sample& sample) {
  const FrameKind root = root_of(sample.stack);
  if (sample.heap != none) return count(heap_, sample, root);
  count(wall_, sample, root);
  if (!sample.waiting) count(cpu_, sample, root);
}

model::ProfileStats Tally::with_process_totals(model::ProfileStats stats) const {
  const Process& process = recording_.process;
  if (process.clock != Clock::unused) stats.clock = process.clock == Clock::perf ? "perf" : "posix";
  stats.requested_hz = process.requested_hz;
  stats.thinning = process.thinning;
  stats.dropped_samples = process.dropped_samples;
  stats.cpu_ns = process.cpu_ns;
  stats.paused_ns = process.paused_ns;
  stats.overhead_ns = process.overhead_ns;
  stats.watches_waits = process.has(Mode::wall);
  return stats;
}

std::vector<model::SampleType> Tally::sample_types() const {
  const Process& process = recording_.process;
  std::vector<model::SampleType> types;
  for (const model::Metric metric : process.metrics()) {
    model::ProfileStats stats = is_heap(metric) ? heap_ : metric == model::Metric::wall_time ? wall_ : cpu_;
    if (is_heap(metric)) stats.heap_sample_bytes = process.heap_sample_bytes * process.thinning;
    types.push_back({metric, with_process_totals(stats)});
  }
  return types;
}

}  // namespace profrt::reading
