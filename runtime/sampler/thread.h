#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/os/try_lock.h"
#include "runtime/sampler/clocks.h"
#include "runtime/sampler/ledger.h"
#include "runtime/sampler/mode_extras.h"
#include "runtime/sampler/sample_stream.h"
#include "runtime/sampler/walk_budget.h"
#include "runtime/signals/thread_mask.h"
#include "runtime/signals/thread_stack.h"

namespace profrt::sampler {

/// The regions that a thread is in. Its signal handler reads `current` at any moment.
struct RegionStack {
  static constexpr std::uint32_t deepest = 255;

  std::atomic<std::uint32_t> current{0};
  std::uint32_t depth = 0;
  std::uint32_t left_out = 0;  ///< Innermost regions that were too deep, or found no room for their names.
};

/// All that the runtime keeps for one thread. The thread itself changes it, with signals blocked or in their handler.
struct Thread {
  /// User-provided, so that the large buffers are not zeroed and stay out of resident memory.
  Thread() noexcept {}  // NOLINT(modernize-use-equals-default)

  std::size_t slot = 0;
  void* (*start_routine)(void*) = nullptr;
  void* start_argument = nullptr;
  int destructor_rounds = 0;

  ThreadLabel label;
  std::atomic<bool> is_listed{false};  ///< A profile may have a record of it, and then needs its last name.
  ThreadContext* context = nullptr;
  signals::ThreadMask mask;
  signals::ThreadStack signal_stack;
  RegionStack regions;

  std::uint32_t recording = 0;  ///< The one that the ledger is for.
  int clock_signal = 0;         ///< What the clocks were started with; 0 while they are stopped.
  bool wants_perf_at_next_signal = false;
  /// Its first perf sample came early by a random amount, which on average makes up for the time after its last.
  bool has_fair_phase = false;
  std::uint64_t period_ns = 0;
  std::uint64_t last_tick_ns = 0;  ///< CLOCK_MONOTONIC; 0 while the next perf signal must read the CPU clock.
  /// Spent on signals that had no time to charge, and not yet in the file's total of overhead.
  std::uint64_t idle_signals_ns = 0;
  PerfClock perf;
  TickClock ticks;
  Ledger ledger;
  WalkBudget budget;
  SampleStream samples;

  /// Time that the thread was ready but had no processor. The watcher adds to it; the next sample takes it.
  std::atomic<std::uint64_t> preempted_ns{0};

  ModeExtras extras;

  /// The stack that the handler runs on. It lies just below this object, above a guard page.
  static constexpr std::size_t own_stack_size = 128 << 10;
  [[nodiscard]] os::AddressRange own_stack() const noexcept {
    const auto top = reinterpret_cast<std::uintptr_t>(this);
    return {top - own_stack_size, top};
  }
};

/// Memory for threads. It is reused and never unmapped, so it follows the most threads alive at once. Zeroed memory is
/// an empty table. All of it is signal-safe.
class ThreadTable {
 public:
  /// Each takes three of the process's limited mappings.
  static constexpr std::size_t capacity = 4096;

  /// Null if there are too many, or no memory.
  [[nodiscard]] Thread* acquire() noexcept;
  /// Unless `is_reusable`, its memory stays as it is for ever.
  void release(Thread& thread, bool is_reusable = true) noexcept;

  /// In a forked child, where only `survivor`, which may be null, is left.
  void keep_only(Thread* survivor) noexcept;

  /// Lets `visit_running` see the calling thread, until it is released.
  void mark_running(const Thread& thread) noexcept {
    slots_[thread.slot].is_running.store(true, std::memory_order_release);
  }

  /// Calls `visit(Thread&)` for each running thread, or `only` that one. A thread has one visitor at a time, and cannot
  /// finish ending meanwhile.
  template <typename Visit>
  void visit_running(Visit visit, const Thread* only = nullptr) noexcept {
    for (Slot& slot :
         only != nullptr ? std::span(&slots_[only->slot], 1) : std::span(slots_.data(), ever_used_.load())) {
      if (!slot.is_running.load(std::memory_order_relaxed)) continue;
      const os::TryLock lock(slot.is_visited, 50'000'000);
      if (lock && slot.is_running.load()) visit(*slot.memory);
    }
  }

  /// Threads that are running or about to start.
  [[nodiscard]] std::size_t count() const noexcept { return count_.load(); }

 private:
  struct Slot {
    std::atomic<bool> is_taken;
    std::atomic<bool> is_running;
    std::atomic<bool> is_visited;
    Thread* memory;
  };

  std::atomic<std::size_t> count_{0};
  std::atomic<std::size_t> ever_used_{0};
  std::atomic<std::uint32_t> last_number_{0};
  std::array<Slot, capacity> slots_{};
};

}  // namespace profrt::sampler
