#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>

#include "runtime/sampler/thread.h"
#include "runtime/signals/router.h"

namespace profrt::sampler {

/// Runs each thread's clocks, and turns their signals into samples. Every member that takes a Thread is for the calling
/// thread, and needs signals blocked. Zeroed memory is a sampler that is off. All of it is signal-safe.
struct Sampler {
  /// Whether the clocks are as the recording, the signal in use and the host's pending signals want them.
  [[nodiscard]] bool is_up_to_date(const Thread& thread) const noexcept {
    return thread.clock_signal == signal_for(thread) &&
           (thread.clock_signal == 0 || thread.recording == recorder.number());
  }

  /// Makes them so. `mask` is the one that the thread will go on with.
  void update_clocks(Thread& thread, os::SignalSet& mask) noexcept;
  void stop_clocks(Thread& thread) noexcept;
  /// Also takes back any sample that they have sent since signals were blocked, for when our handler will not get it.
  void silence_clocks(Thread& thread) noexcept;

  /// Before the recording or the process ends: accounts for the time since the thread's last sample, and notes the
  /// name that each thread has by now.
  void settle(Thread& thread) noexcept;
  /// The same for just this thread, which is ending.
  void retire(Thread& thread) noexcept;

  /// In the child, whose clocks are gone.
  void after_fork(Thread* thread) noexcept;

  [[nodiscard]] bool is_tick(const siginfo_t& info) const noexcept {
    return info.si_code == SI_TIMER && info.si_ptr == this;
  }
  void take_sample(Thread& thread, const siginfo_t& info, const mcontext_t& interrupted) noexcept;

  [[nodiscard]] StackSources sources() noexcept { return {code, lean, recorder}; }

  std::atomic<bool> is_paused{false};
  ClockPermissions permissions;
  lean::Interpreter lean;
  signals::Router router;
  Recorder recorder;
  ThreadTable threads;
  CodeMap code;

 private:
  [[nodiscard]] int signal_for(const Thread& thread) const noexcept;
  void account_for_rest(Thread& thread) noexcept;
  void start_clocks(Thread& thread, int signal) noexcept;
  void start_perf(Thread& thread, std::uint64_t period_ns) noexcept;
  void record(Thread& thread, const Charge& charge, bool is_perf, const mcontext_t& interrupted, std::uint64_t now_ns,
              std::uint64_t cpu_ns) noexcept;
  [[nodiscard]] std::uint64_t tick_interval_ns(const Thread& thread) const noexcept;
  [[nodiscard]] std::atomic<std::uint8_t>& short_lives_of(std::uint32_t origin) noexcept {
    return short_lives_[origin % short_lives_.size()];
  }

  /// How many threads of an origin in a row have ended young.
  std::array<std::atomic<std::uint8_t>, 64> short_lives_{};
};

}  // namespace profrt::sampler
