#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>

#include "runtime/engines/engine.h"
#include "runtime/threads/registry.h"

namespace profrt::wall {

struct Round;

/// Samples the time that threads spend off the processor; the CPU engine samples the rest.
///
/// A signal would cut a sleeping thread's system call short, so this never sends one. It looks at the threads from one
/// of its own: about once a period, and more rarely at those in a long wait. One that is asleep has its stack walked
/// from outside, once for each wait.
class WallClockSampler final : public engines::Engine {
 public:
  /// Keeps the sampler from walking for a scope.
  class NoWalks {
   public:
    explicit NoWalks(WallClockSampler& sampler) noexcept;
    ~NoWalks() { --sampler_.objections_; }
    NoWalks(const NoWalks&) = delete;
    NoWalks& operator=(const NoWalks&) = delete;

   private:
    WallClockSampler& sampler_;
  };

  constexpr WallClockSampler(recording::Recorder& recorder, threads::Registry& threads) noexcept
      : Engine(format::set_of(format::Mode::wall)), recorder_(recorder), threads_(threads) {}

  void attach(recording::Recording& recording, threads::Thread& thread, bool is_caller) noexcept override;
  void start(recording::Recording& recording, bool may_call_libc) noexcept override;
  void flush(recording::Recording& recording, threads::Thread* caller) noexcept override;
  bool end_own_threads() noexcept override;
  void detach(recording::Recording& recording, threads::Thread& thread, Occasion occasion) noexcept override;
  void stop(recording::Recording&) noexcept override { has_given_up_ = false; }
  void after_fork() noexcept override;

  /// Returns once the sampler has opened the files of today's threads, which it soon may not be allowed to.
  /// Signal-safe.
  void open_task_files() noexcept;

  [[nodiscard]] bool is_running() const noexcept { return is_running_.load(std::memory_order_relaxed); }

 private:
  void run() noexcept;
  /// Returns when the next look is due.
  [[nodiscard]] std::uint64_t look_at_threads(const Round& round, bool at_all) noexcept;

  recording::Recorder& recorder_;
  threads::Registry& threads_;
  sandbox::FilterSet inherited_filters_ = 0;
  pthread_t thread_{};
  std::atomic<bool> is_running_{false};
  std::atomic<bool> has_given_up_{false};
  std::atomic<std::uint32_t> should_stop_{0};  ///< A futex.
  std::atomic<std::uint32_t> objections_{0};
  std::atomic<bool> is_walking_{false};
  std::atomic<std::uint32_t> attached_{0};  ///< How many threads ever were.
  std::atomic<std::uint32_t> opened_{0};    ///< What that was when the last whole round began.
};

}  // namespace profrt::wall
