#pragma once

#include <csignal>
#include <cstdint>

#include "runtime/engines/cpu/cpu_time_account.h"

namespace profrt::cpu {

/// A perf signal comes within this long of its clock's expiry, if that was in user code.
inline constexpr std::uint64_t delivery_ns = 50'000;

/// `tid` 0 is the calling thread. Signal-safe.
[[nodiscard]] CpuReading read_cpu(std::uint32_t tid = 0) noexcept;

/// The perf task clock of a thread. It has any period, and needs no privilege as long as it leaves out time
/// in the kernel, which also keeps it from ever interrupting a system call. All of it is signal-safe.
class PerfClock {
 public:
  [[nodiscard]] bool start(std::uint32_t tid, int signal, std::uint64_t period_ns) noexcept {
    return main_.start(tid, signal, period_ns);
  }
  void stop() noexcept {
    extra_.stop();
    main_.stop();
  }

  /// Runs a second event beside the first, whose period cannot change without a descriptor.
  void boost(std::uint32_t tid, int signal, std::uint64_t period_ns) noexcept {
    (void)extra_.start(tid, signal, period_ns);
  }
  void end_boost() noexcept { extra_.stop(); }

  [[nodiscard]] bool is_running() const noexcept { return main_.page != nullptr; }
  [[nodiscard]] bool is_boosted() const noexcept { return extra_.page != nullptr; }
  /// Whether the signal came from this clock, or may have come from an earlier run of it.
  [[nodiscard]] bool sent(const siginfo_t& info) const noexcept {
    return has_perfs_code(info) && (info.si_fd == main_.descriptor || info.si_fd == extra_.descriptor);
  }
  /// Whether it can be from any clock that this thread has had, and so is none of the host's.
  [[nodiscard]] static bool may_have_sent(int signal, const siginfo_t& info) noexcept;
  /// A clock with a real-time signal sends only so many, and must then be started again.
  [[nodiscard]] static bool is_last(const siginfo_t& info) noexcept { return info.si_code == POLL_HUP; }

 private:
  [[nodiscard]] static bool has_perfs_code(const siginfo_t& info) noexcept {
    return info.si_code == POLL_IN || is_last(info);
  }

  struct Event {
    [[nodiscard]] bool start(std::uint32_t tid, int signal, std::uint64_t period_ns) noexcept;
    void stop() noexcept;

    void* page = nullptr;  ///< The mapping keeps the event alive once its descriptor is closed.
    int descriptor = -1;   ///< Closed, but signals still name it.
  };

  Event main_;
  Event extra_;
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

}  // namespace profrt::cpu
