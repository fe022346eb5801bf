#include "runtime/heap/profiler.h"

#include <utility>

#include "runtime/os/backoff.h"
#include "runtime/os/time.h"

namespace profrt::heap {
namespace {

constexpr int wipe_on_fork = 18;

/// What the profiler keeps for a sampled thread beside its stack.
struct ThreadExtras {
  std::uint64_t samples = 0;
  std::uint32_t stream = 0;
  StackPath path;
};

/// Reading the name is a system call, and threads take their names early.
bool should_read_name(std::uint64_t samples, std::uint64_t mean_bytes) noexcept {
  return mean_bytes >= 4096 || samples < 64 || samples % 1024 == 0;
}

}  // namespace

class Profiler::Lock {
 public:
  explicit Lock(std::atomic<bool>& flag) noexcept : flag_(flag) {
    if (flag.exchange(true, std::memory_order_acquire)) [[unlikely]]
      wait();
  }
  ~Lock() { flag_.store(false, std::memory_order_release); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

 private:
  [[gnu::noinline]] void wait() noexcept {
    os::Backoff backoff;
    for (int spins = 0; flag_.load(std::memory_order_relaxed) || flag_.exchange(true, std::memory_order_acquire);
         ++spins) {
      __builtin_ia32_pause();
      if (spins > 8) backoff.sleep();
    }
  }

  std::atomic<bool>& flag_;
};

Profiler* Profiler::create() noexcept {
  void* const pages = os::allocate(sizeof(Profiler));
  if (pages != nullptr) os::syscall(SYS_madvise, pages, sizeof(Profiler), wipe_on_fork);
  return static_cast<Profiler*>(pages);
}

void Profiler::after_fork() noexcept { os::syscall(SYS_madvise, this, sizeof *this, MADV_DONTNEED); }

/// Needs the lock, which from here on stands in for a Recorder::Use: see `quiesce`.
bool Profiler::is_ready(sampler::Sampler& sampler) noexcept {
  sampler::Recorder& recorder = sampler.recorder;
  if (!recorder.is_on()) return false;
  if (recording_ == recorder.number()) [[likely]]
    return true;
  // After a raw fork the file is still the parent's.
  if (recorder.settings().mode != format::Mode::heap || !sampler.router.is_own_process() ||
      !sampler::Recorder::Use(recorder))
    return false;
  sites_.clear();
  live_.clear();
  // Made first, so that the totals stay true when the file has no more room for stacks.
  unsampled_site_ = sites_.figures_of(recorder, 0, 0, 0);
  recording_ = recorder.number();
  return true;
}

void Profiler::on_allocation(sampler::Sampler& sampler, sampler::Thread* thread, ThreadState& state,
                             Countdown& countdown, const void* block, std::size_t size, const arch::CallFrame& caller,
                             std::size_t skipped) noexcept {
  sampler::Recorder& recorder = sampler.recorder;
  const std::uint64_t mean_bytes = recorder.settings().heap_sample_bytes;
  if (countdown.recording != recorder.number()) [[unlikely]] {
    countdown.recording = recorder.number();
    countdown.random = os::monotonic_ns() * 0x2545f4914f6cdd1d ^ reinterpret_cast<std::uintptr_t>(&countdown);
    draw_distance(countdown, mean_bytes);
    if (!countdown.take(size)) return;
  }
  const Estimate share = estimate(countdown, size, mean_bytes);
  draw_distance(countdown, mean_bytes);
  if (state.is_inside || sampler.is_paused.load(std::memory_order_relaxed)) return;
  state.is_inside = true;

  ThreadExtras* const extras = thread != nullptr ? thread->extras.get<ThreadExtras>() : nullptr;
  bool is_renamed = false;
  if (extras != nullptr) {
    thread->samples.stack().take(sampler.sources(), *thread->context, caller);
    if (should_read_name(extras->samples++, mean_bytes)) {
      const sampler::ThreadName before = thread->label.name;
      thread->label.read_name();
      is_renamed = before != thread->label.name;
    }
  }

  if (const Lock lock{is_locked_}; is_ready(sampler)) {
    format::HeapCounters* site = nullptr;
    if (extras != nullptr) {
      if (is_renamed || extras->path.recording != recording_ || extras->stream == Sites::no_room) {
        extras->stream = sites_.stream_of(recorder, thread->label);
        if (sites_.has_own_stream(thread->label)) thread->is_listed.store(true, std::memory_order_relaxed);
      }
      const std::uint32_t node = sites_.node_of(sampler.sources(), thread->samples.stack(), skipped, extras->path);
      site = sites_.figures_of(recorder, node, extras->stream, thread->regions.current.load(std::memory_order_relaxed));
    }
    if (site == nullptr) [[unlikely]] {
      if (extras != nullptr) recorder.drop_sample();
      site = unsampled_site_;
    }
    if (site == nullptr || !live_.allocate(recorder, block, *site, share))
      recorder.notice(format::Diagnostic::heap_table_full);
  }
  state.is_inside = false;
}

template <typename Work>
void Profiler::if_recording(sampler::Sampler& sampler, ThreadState& state, Work work) noexcept {
  if (state.is_inside) return;
  state.is_inside = true;
  if (const Lock lock{is_locked_}; sampler.recorder.is_on() && recording_ == sampler.recorder.number()) work();
  state.is_inside = false;
}

void Profiler::on_free(sampler::Sampler& sampler, ThreadState& state, const void* block) noexcept {
  state.last_freed.site = nullptr;
  if_recording(sampler, state, [&] {
    state.last_freed = live_.free(sampler.recorder, block);
    state.last_freed.second = recording_;
  });
}

void Profiler::on_failed_realloc(sampler::Sampler& sampler, ThreadState& state, const void* block) noexcept {
  LiveHeap::Block& freed = state.last_freed;
  if_recording(sampler, state, [&] {
    const bool is_that_block = freed.site != nullptr && freed.first == reinterpret_cast<std::uintptr_t>(block);
    if (is_that_block && std::exchange(freed.second, 0) == recording_) (void)live_.restore(sampler.recorder, freed);
  });
}

void Profiler::wind_up(sampler::Sampler& sampler, ThreadState& state) noexcept {
  if_recording(sampler, state, [&] { live_.log_level(sampler.recorder, os::monotonic_ns()); });
}

void Profiler::quiesce(ThreadState& state) noexcept {
  if (!state.is_inside) const Lock lock(is_locked_);
}

}  // namespace profrt::heap
