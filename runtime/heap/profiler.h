#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "runtime/heap/live_heap.h"
#include "runtime/heap/sites.h"
#include "runtime/sampler/sampler.h"

namespace profrt::heap {

/// What the heap profiler keeps for one thread, in static TLS.
struct ThreadState {
  Countdown countdown;     ///< For profrt_heap_alloc; the hooks have their own.
  bool is_inside = false;  ///< A signal handler that allocates must not wait for its own thread's lock.
  LiveHeap::Block last_freed{};
};

/// Records sampled allocations and their frees.
///
/// Protocol: a thread walks its stack by itself, then takes the one lock for the tables. The whole object lives in
/// pages that the kernel zeroes in a forked child, whose heap profile so starts empty, with the lock free.
class Profiler {
 public:
  /// Null if there is no memory. It is never released, since hooks may be looking at its filter.
  [[nodiscard]] static Profiler* create() noexcept;
  /// For kernels before 4.14, which leave the pages as they are.
  void after_fork() noexcept;

  /// `countdown` has run out. `thread` may be null. The innermost `skipped` frames are not the program's.
  void on_allocation(sampler::Sampler& sampler, sampler::Thread* thread, ThreadState& state, Countdown& countdown,
                     const void* block, std::size_t size, const arch::CallFrame& caller, std::size_t skipped) noexcept;
  void on_free(sampler::Sampler& sampler, ThreadState& state, const void* block) noexcept;
  void on_failed_realloc(sampler::Sampler& sampler, ThreadState& state, const void* block) noexcept;

  /// Writes the heap's size as it is now.
  void wind_up(sampler::Sampler& sampler, ThreadState& state) noexcept;
  /// Waits until no thread can be writing to the recording's figures. Call once it is off, before its file is closed.
  void quiesce(ThreadState& state) noexcept;

  [[nodiscard]] const LiveFilter& filter() const noexcept { return live_.filter; }

 private:
  class Lock;

  [[nodiscard]] bool is_ready(sampler::Sampler& sampler) noexcept;
  template <typename Work>
  void if_recording(sampler::Sampler& sampler, ThreadState& state, Work work) noexcept;

  std::atomic<bool> is_locked_{false};
  std::uint32_t recording_ = 0;  ///< The one that the tables are for.
  format::HeapCounters* unsampled_site_ = nullptr;
  Sites sites_;
  LiveHeap live_;
};

}  // namespace profrt::heap
