#include "report/model/slicer.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "report/model/builder.h"

namespace profrt::model {
namespace {

auto key(const Sample& sample) {
  return std::tuple(sample.time_ns, sample.thread, sample.stack, sample.region, sample.labels, sample.heap != none,
                    sample.waiting, sample.wait, sample.finding, sample.small_transfer);
}

/// Returns the heap values of the sums. Only blocks that came and went together are alike.
std::vector<HeapValues> sort_and_sum(std::vector<Sample>& samples, const std::vector<HeapValues>& values) {
  const auto times = [](const std::vector<HeapValues>& table, const Sample& sample) {
    const Lifetime lifetime = sample.heap != none ? table[sample.heap].lifetime : Lifetime();
    return std::tuple(lifetime.born_ns, lifetime.from_ns, lifetime.until_ns);
  };
  std::ranges::sort(samples, [&](const Sample& a, const Sample& b) {
    const auto order = key(a) <=> key(b);
    return order != 0 ? order < 0 : times(values, a) < times(values, b);
  });
  std::vector<HeapValues> sums;
  std::size_t kept = 0;
  for (Sample sample : samples) {
    if (kept > 0 && key(samples[kept - 1]) == key(sample) && times(sums, samples[kept - 1]) == times(values, sample)) {
      samples[kept - 1].weight += sample.weight;
      samples[kept - 1].count += sample.count;
      if (sample.heap == none) continue;
      sums.back() += values[sample.heap];
      sums.back().lifetime.bytes += values[sample.heap].lifetime.bytes;
      sums.back().lifetime.count += values[sample.heap].lifetime.count;
      continue;
    }
    if (sample.heap != none) sums.push_back(values[std::exchange(sample.heap, sums.size())]);
    samples[kept++] = sample;
  }
  samples.resize(kept);
  return sums;
}

}  // namespace

std::uint64_t Slicer::Identity::hash(const Sample& sample) {
  const std::uint64_t place = mix(mix(mix(0, sample.stack), sample.thread), sample.region);
  return mix(mix(place, sample.time_ns), pack(sample.labels, sample.heap));
}

bool Slicer::Identity::equal(const Sample& a, const Sample& b) { return key(a) == key(b) && a.heap == b.heap; }

void Slicer::sum(Sample sample) {
  sample.time_ns -= sample.time_ns % slice_ns_;
  const std::uint64_t weight = std::exchange(sample.weight, 0);
  const std::uint64_t count = std::exchange(sample.count, 0);
  const Id id = index_.intern(sums_, sample);
  sums_[id].weight += weight;
  sums_[id].count += count;
}

void Slicer::add(const Sample& sample) {
  latest_ns_ = std::max(latest_ns_, sample.time_ns);
  sum(sample);
  if (sums_.size() < limit_) return;
  while (sums_.size() > limit_ / 4 * 3 && slice_ns_ <= latest_ns_ && slice_ns_ < endless_slice_ns) {
    widen_to(slice_ns_ * 2);
  }
  // What is left is all distinct stacks.
  if (sums_.size() > limit_ / 4 * 3) limit_ *= 2;
}

void Slicer::add(std::vector<Sample> sums) {
  if (!sums_.empty()) {
    for (const Sample& sample : sums) add(sample);
    return;
  }
  sums_ = std::move(sums);
  for (Sample& sample : sums_) {
    latest_ns_ = std::max(latest_ns_, sample.time_ns);
    sample.time_ns -= sample.time_ns % slice_ns_;
  }
}

void Slicer::widen_to(std::uint64_t slice_ns) {
  if (slice_ns <= slice_ns_) return;
  slice_ns_ = slice_ns;
  index_ = {};
  for (const Sample& sample : std::exchange(sums_, {})) sum(sample);
}

std::vector<Sample> Slicer::take() {
  index_ = {};
  return std::exchange(sums_, {});
}

void compact(Profile& profile) {
  Profile used;
  {
    Builder builder(used);
    adopt_tables(builder, profile);
  }
  profile.files = std::move(used.files);
  profile.modules = std::move(used.modules);
  profile.mappings = std::move(used.mappings);
  profile.locations = std::move(used.locations);
  profile.functions = std::move(used.functions);
  profile.frames = std::move(used.frames);
  profile.stacks = std::move(used.stacks);
  profile.regions = std::move(used.regions);
  profile.labels = std::move(used.labels);
  profile.heap_values = sort_and_sum(profile.samples, profile.heap_values);
  if (profile.base) sort_and_sum(profile.base->samples, {});
}

}  // namespace profrt::model
