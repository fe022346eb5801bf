#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "report/read/recording/samples.h"

namespace profrt::reading {

using SampleSink = std::function<void(const Sample&)>;

/// Makes the weights of a process's samples add up to the CPU time that the kernel charged it.
///
/// A thread's time before its first sample and after its last has no stack, and a short thread has nothing else. But
/// its first tick falls at a random point of its life. So that time is pooled among threads with the same start routine
/// and shared equally by their first samples. What still has no stack in the end is `[unsampled]`.
class Weights {
 public:
  Weights(Tables& tables, const SampleSink& sink) : tables_(tables), sink_(sink) {}

  void add(const RawSample& raw);
  void read_remainder(Fields fields);

  /// Passes on the samples that were held back, and makes the process's totals those of what its samples show.
  ///
  /// A thread's time since its last sample goes to its next, which may be in a ring's next chunk. So there a little
  /// time is left owing: the result, which is that chunk's `owed_ns`.
  std::int64_t finish(Recording& recording, std::uint64_t cpu_ns_shown_elsewhere, std::int64_t owed_ns);

 private:
  struct Pool {
    std::uint64_t ns = 0;
    std::vector<Sample> first_samples;
  };

  /// Threads that are alive at the end never add their last time to their pool. Where many first samples show that far
  /// more was spent than the pool holds, this makes that up from the time that has no stack.
  void top_up_pools(const Process& process);
  void emit(const Sample& sample);
  void emit_marker(FrameKind kind, std::uint64_t time_ns, std::uint64_t weight);

  Tables& tables_;
  const SampleSink& sink_;
  std::map<std::uint32_t, Pool> pools_;
  std::uint64_t cpu_ns_ = 0;
  std::uint64_t last_time_ns_ = 0;
};

}  // namespace profrt::reading
