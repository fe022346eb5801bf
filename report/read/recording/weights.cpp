#include "report/read/recording/weights.h"

#include <algorithm>

namespace profrt::reading {
namespace {

std::uint64_t excess(std::uint64_t amount, std::uint64_t over) { return amount > over ? amount - over : 0; }

}  // namespace

void Weights::add(const RawSample& raw) {
  if (raw.is_first) {
    pools_[raw.thread_class].first_samples.push_back(raw.sample);
  } else {
    emit(raw.sample);
  }
}

void Weights::read_remainder(Fields fields) {
  const std::uint32_t thread_class = fields.id();
  pools_[thread_class].ns += fields.nanoseconds();
}

void Weights::emit(const Sample& sample) {
  if (!sample.waiting) cpu_ns_ += sample.weight;
  last_time_ns_ = std::max(last_time_ns_, sample.time_ns);
  sink_(sample);
}

void Weights::emit_marker(FrameKind kind, std::uint64_t time_ns, std::uint64_t weight) {
  if (weight < 1000) return;
  const std::uint32_t stack = kind == FrameKind::loading ? tables_.loading_stack() : tables_.unsampled_stack();
  emit({.stack = stack, .thread = tables_.no_thread(), .time_ns = time_ns, .weight = weight});
}

void Weights::top_up_pools(const Process& process) {
  constexpr std::size_t many = 8;
  std::uint64_t spare_ns = excess(process.cpu_ns, cpu_ns_ + process.paused_ns + process.cpu_ns_before_start);
  for (const auto& [thread_class, pool] : pools_) spare_ns = excess(spare_ns, pool.ns);
  for (auto& [thread_class, pool] : pools_) {
    if (pool.first_samples.size() < many) continue;
    const std::uint64_t nominal_ns = pool.first_samples.size() * pool.first_samples.front().weight;
    const std::uint64_t added_ns = pool.ns < nominal_ns / 4 * 3 ? std::min(spare_ns, nominal_ns - pool.ns) : 0;
    pool.ns += added_ns;
    spare_ns -= added_ns;
  }
}

std::int64_t Weights::finish(Recording& recording, std::uint64_t cpu_ns_shown_elsewhere, std::int64_t owed_ns) {
  Process& process = recording.process;
  process.cpu_ns = std::max<std::int64_t>(static_cast<std::int64_t>(process.cpu_ns) + owed_ns, 0);
  top_up_pools(process);
  // A forked child's first sample comes at a random point and has a nominal weight, which makes up for its siblings
  // that ended before theirs, and left no file. Its own last moments are thereby accounted for.
  std::uint64_t allowance_ns =
      process.forked && process.requested_hz != 0 && cpu_ns_ != 0 ? 2'000'000'000 / process.requested_hz : 0;
  for (auto& [thread_class, pool] : pools_) {
    const std::uint64_t count = pool.first_samples.size();
    for (Sample& sample : pool.first_samples) {
      if (process.forked && thread_class == 0) {
        allowance_ns = 2 * sample.weight;
      } else {
        // A few samples cannot speak for very much time.
        sample.weight = std::min(pool.ns / count, sample.weight * std::clamp<std::uint64_t>(count, 3, 100));
      }
      emit(sample);
    }
  }
  process.duration_ns = std::max(process.duration_ns, last_time_ns_);

  const std::uint64_t accounted_ns = cpu_ns_ + process.paused_ns + cpu_ns_shown_elsewhere;
  const bool goes_on = process.keep_ns != 0 && !process.exited;
  std::uint64_t rest_ns = excess(process.cpu_ns, accounted_ns + (goes_on ? 0 : allowance_ns));
  const std::uint64_t at_start_ns = std::min(rest_ns, excess(process.cpu_ns_before_start, cpu_ns_shown_elsewhere));
  const std::uint64_t interval_ns =
      std::max<std::uint64_t>(process.tick_ns, 1'000'000'000 / std::max(process.requested_hz, 1U));
  const std::uint64_t most_owed_ns =
      goes_on ? 2 * std::min<std::uint64_t>(interval_ns, 1'000'000'000) * (recording.threads.size() + 1) : 0;
  const std::uint64_t held_ns = std::min(rest_ns - at_start_ns, most_owed_ns);
  const std::uint64_t advanced_ns = std::min(excess(accounted_ns, process.cpu_ns), most_owed_ns);
  rest_ns -= held_ns;
  process.cpu_ns -= held_ns;
  emit_marker(process.version >= 2 ? FrameKind::loading : FrameKind::unsampled, 0, at_start_ns);
  emit_marker(FrameKind::unsampled, process.duration_ns, rest_ns - at_start_ns);
  process.cpu_ns = std::max(excess(process.cpu_ns, cpu_ns_shown_elsewhere), cpu_ns_ + process.paused_ns);
  return static_cast<std::int64_t>(held_ns - advanced_ns);
}

}  // namespace profrt::reading
