#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>

#include "runtime/engines/cpu/clocks.h"
#include "runtime/engines/cpu/cpu_time_account.h"
#include "runtime/engines/cpu/rate_boost.h"
#include "runtime/engines/cpu/short_threads.h"
#include "runtime/engines/cpu/walk_budget.h"
#include "runtime/engines/engine.h"
#include "runtime/recording/sample_stream.h"
#include "runtime/signals/router.h"

namespace profrt::cpu {

/// The thread itself changes it, with signals blocked or in their handler. Another does only to attach and detach it.
struct CpuThread {
  static constexpr format::Mode mode = format::Mode::cpu;
  CpuThread() noexcept {}  // NOLINT(modernize-use-equals-default): that would let the large buffers be zeroed.

  int clock_signal = 0;  ///< What the clocks were started with; 0 while they are stopped.
  /// Another thread has started them, so this one's mask may not be ready for them.
  bool is_armed_from_outside = false;
  bool wants_perf_at_next_signal = false;
  /// Its first perf sample came early by a random amount, which on average makes up for the time after its last.
  bool has_fair_phase = false;
  bool has_had_tick = false;
  /// While the perf clock stands in for the first tick, the CPU time at which it expires; else 0.
  std::uint64_t stand_in_due_ns = 0;
  /// Likewise while a forked child awaits the first expiry of a slow perf clock.
  std::uint64_t first_due_ns = 0;
  std::uint64_t first_late_ns = 0;  ///< A signal after this is from a later expiry.
  std::uint64_t period_ns = 0;
  std::uint64_t tick_interval_ns = 0;
  std::uint64_t last_tick_ns = 0;    ///< CLOCK_MONOTONIC; 0 while the next perf signal must read the CPU clock.
  std::uint64_t handler_end_ns = 0;  ///< CLOCK_MONOTONIC, of the last signal.
  /// Spent on signals that had no time to charge, and not yet in the file's total of overhead.
  std::uint64_t idle_signals_ns = 0;
  PerfClock perf;
  TickClock ticks;
  TickClock reminder;  ///< Only under the lock of the thread's entry.
  CpuTimeAccount account;
  WalkBudget budget;
  RateBoost boost;
  recording::SampleStream samples;
};

/// Runs each thread's CPU clocks, and turns their signals into samples. The members that Engine lacks are for an
/// attached thread to call on itself, with signals blocked and a Recorder::Guard. They are signal-safe.
class CpuEngine final : public engines::Engine {
 public:
  /// A wall-clock profile has these samples too.
  constexpr explicit CpuEngine(signals::Router& router) noexcept
      : Engine(format::set_of(format::Mode::cpu) | format::set_of(format::Mode::wall)), router_(router) {}

  void prepare(recording::Recording& recording) noexcept override;
  void attach(recording::Recording& recording, threads::Thread& thread, bool is_caller) noexcept override;
  void resume(recording::Recording& recording, threads::Thread& thread, os::SignalSet& mask) noexcept override;
  void flush(recording::Recording& recording, threads::Thread* caller) noexcept override;
  void detach(recording::Recording& recording, threads::Thread& thread, Occasion occasion) noexcept override;
  void after_fork() noexcept override { perf_clocks_ = 0; }
  /// Needs nothing.
  void before_fork() noexcept;

  /// Whether the clocks are as the signal in use and the host's pending signals want them. Signals need not be blocked.
  [[nodiscard]] bool is_up_to_date(threads::Thread& thread) const noexcept {
    const CpuThread& cpu = thread.get<CpuThread>();
    return cpu.clock_signal == signal_for(thread) && !cpu.is_armed_from_outside;
  }
  void stop_clocks(CpuThread& cpu) noexcept;
  /// Also takes back any sample that they have sent since signals were blocked, for when our handler will not get it.
  void silence_clocks(CpuThread& cpu) noexcept;

  /// A thread learns at its next sample that they have moved to another signal. If the old one is to be ignored, this
  /// sends it one tick that it cannot miss, once it runs. Any thread may call it, with the lock of that one's entry.
  [[nodiscard]] bool send_reminder(threads::Thread& thread) noexcept;

  /// Needs nothing.
  [[nodiscard]] bool is_tick(const siginfo_t& info) const noexcept {
    return info.si_code == SI_TIMER && info.si_ptr == this;
  }
  void take_sample(recording::Recording& recording, threads::Thread& thread, const siginfo_t& info,
                   const mcontext_t& interrupted) noexcept;

 private:
  [[nodiscard]] int signal_for(const threads::Thread& thread) const noexcept;
  void start_clocks(recording::Recording& recording, threads::Thread& thread, int signal) noexcept;
  void start_perf(recording::Recording& recording, threads::Thread& thread, std::uint64_t period_ns) noexcept;
  void restart_perf(recording::Recording& recording, threads::Thread& thread) noexcept;
  void stop_perf(CpuThread& cpu) noexcept;
  void retire_perf(recording::Recording& recording, CpuThread& cpu) noexcept;
  void take_stand_in(recording::Recording& recording, threads::Thread& thread, bool is_perf,
                     const mcontext_t& interrupted) noexcept;
  void take_childs_first(recording::Recording& recording, threads::Thread& thread, bool is_perf,
                         const mcontext_t& interrupted) noexcept;
  void watch_kernel_time(recording::Recording& recording, threads::Thread& thread, std::uint64_t cpu_ns) noexcept;
  [[nodiscard]] ShortThreads& threads_of(std::uint32_t thread_class) noexcept {
    return thread_classes_[thread_class % thread_classes_.size()];
  }

  signals::Router& router_;
  std::atomic<std::uint32_t> perf_clocks_{0};
  std::atomic<std::uint64_t> last_fork_ns_{0};
  std::atomic<std::uint32_t> quick_forks_{0};  ///< In a row, each within a second of the one before.
  std::array<ShortThreads, 64> thread_classes_{};
};

}  // namespace profrt::cpu
