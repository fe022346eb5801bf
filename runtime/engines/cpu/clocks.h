#pragma once

#include <atomic>
#include <csignal>
#include <cstdint>

namespace profrt::cpu {

/// The perf task clock of a thread. It has any period, and needs no privilege as long as it leaves out time
/// in the kernel, which also keeps it from ever interrupting a system call. All of it is signal-safe.
class PerfClock {
 public:
  [[nodiscard]] bool start(std::uint32_t tid, int signal, std::uint64_t period_ns) noexcept;
  void stop() noexcept;

  [[nodiscard]] bool is_running() const noexcept { return page_ != nullptr; }
  /// Whether the signal came from this clock, or may have come from an earlier run of it.
  [[nodiscard]] bool sent(const siginfo_t& info) const noexcept {
    return info.si_code == POLL_IN && info.si_fd == descriptor_;
  }

 private:
  void* page_ = nullptr;  ///< The mapping keeps the event alive once its descriptor is closed.
  int descriptor_ = -1;   ///< Closed, but signals still name it.
};

/// A POSIX timer on a thread's CPU time. The kernel looks at it once a tick, in kernel code too, and signals on the way
/// back to user code. All of it is signal-safe.
class TickClock {
 public:
  /// Its signals carry `cookie`. An `interval_ns` of 0 fires once.
  [[nodiscard]] bool start(std::uint32_t tid, int signal, void* cookie, std::uint64_t first_ns,
                           std::uint64_t interval_ns) noexcept;
  void set_interval(std::uint64_t interval_ns) const noexcept;
  void stop() noexcept;

  [[nodiscard]] bool is_running() const noexcept { return is_running_; }

 private:
  int id_ = 0;
  bool is_running_ = false;
};

/// Which clocks may be asked for. A seccomp filter can answer a system call by killing the caller, so under a filter
/// each is first tried in a child that the host cannot see.
class ClockPermissions {
 public:
  void find_out() noexcept;

  /// Both try again if the host has installed a filter since. Signal-safe.
  [[nodiscard]] bool allows_perf() noexcept;
  [[nodiscard]] bool allows_ticks() noexcept;

 private:
  void try_clocks() noexcept;
  void follow_new_filters() noexcept;

  bool was_filtered_ = false;
  std::atomic<std::uint64_t> filters_tried_{0};
  std::atomic<bool> perf_is_fatal_{false};
  std::atomic<bool> ticks_are_fatal_{false};
};

}  // namespace profrt::cpu
