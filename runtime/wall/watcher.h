#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/sampler/sampler.h"

namespace profrt::wall {

/// Samples the time that threads spend off the processor; their own clocks sample the rest, as in a CPU profile.
///
/// A signal would cut a sleeping thread's system call short, so this never sends one. It looks at every thread about
/// once a period, from a thread of its own. One that is asleep has its stack walked from outside, once for each wait: a
/// CPU clock that has not moved proves that it is the same wait, and that the stack held still during the walk. Zeroed
/// memory is a watcher that is not running.
class Watcher {
 public:
  /// Keeps the watcher from walking for a scope.
  class NoWalks {
   public:
    explicit NoWalks(Watcher& watcher) noexcept;
    ~NoWalks() { --watcher_.objections_; }
    NoWalks(const NoWalks&) = delete;
    NoWalks& operator=(const NoWalks&) = delete;

   private:
    Watcher& watcher_;
  };

  /// Before `run`.
  void reset() noexcept { should_stop_ = 0; }
  /// Returns once asked to stop, or when the recording has ended.
  void run(sampler::Sampler& sampler) noexcept;
  void ask_to_stop() noexcept;
  void after_fork() noexcept;

  /// Writes the waits that are under way as far as they have got, every thread's or `only` one's. Any thread may call
  /// it.
  static void flush(sampler::Sampler& sampler, const sampler::Thread* only = nullptr) noexcept;

 private:
  struct Watch;

  void look_at(sampler::Sampler& sampler, sampler::Thread& thread, std::uint64_t period_ns) noexcept;
  [[nodiscard]] bool walk(sampler::Sampler& sampler, const sampler::Thread& thread, Watch& watch,
                          const mcontext_t& registers) noexcept;

  std::atomic<std::uint32_t> should_stop_{0};  ///< A futex.
  std::atomic<std::uint32_t> objections_{0};
  std::atomic<bool> is_walking_{false};
};

}  // namespace profrt::wall
