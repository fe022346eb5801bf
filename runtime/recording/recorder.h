#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "runtime/os/backoff.h"
#include "runtime/recording/recording.h"
#include "runtime/signals/fault_window.h"

namespace profrt::recording {

/// Holds the process's recording, if there is one.
///
/// Protocol: a recording ends in three steps. `turn_off` refuses new guards and waits for the others. The caller then
/// detaches the threads, and `take` hands it the recording to destroy. Zeroed memory is a recorder that is off.
class Recorder {
 public:
  /// Keeps the recording and its chunk alive for a scope. Signal-safe.
  class Guard {
   public:
    enum class Scope : std::uint8_t {
      while_on,
      /// For the holder of an attached thread's lock, which `take` cannot overtake.
      until_taken,
      /// As `while_on`, for one that touches no chunk, and so needs no FaultWindow.
      no_file,
    };

    explicit Guard(Recorder& recorder, Scope scope = Scope::while_on) noexcept
        : lock_(recorder.shared.readers),
          recording_(scope == Scope::until_taken || recorder.is_on_.load() ? recorder.recording_.load() : nullptr) {
      if (recording_ != nullptr && scope != Scope::no_file) window_.emplace();
    }

    explicit operator bool() const noexcept { return recording_ != nullptr; }
    Recording& operator*() const noexcept { return *recording_; }
    Recording* operator->() const noexcept { return recording_; }

   private:
    std::optional<signals::FaultWindow> window_;
    base::Rcu::ReadLock lock_;
    Recording* recording_;
  };

  [[nodiscard]] bool is_on() const noexcept { return is_on_.load(); }
  /// Also one that is off, and not yet taken.
  [[nodiscard]] bool has_recording() const noexcept { return recording_.load() != nullptr; }

  void turn_on(Recording& recording) noexcept {
    recording_ = &recording;
    is_on_ = true;
  }

  /// False if some guard has stayed for `timeout_ns`, as when its thread was stopped or left by longjmp. Nothing that
  /// it could reach may then be freed.
  [[nodiscard]] bool turn_off(std::uint64_t timeout_ns) noexcept {
    is_on_ = false;
    base::Rcu::GracePeriod grace_period;
    grace_period.begin();
    for (os::Backoff backoff; !grace_period.is_over(shared.readers); backoff.sleep()) {
      if (backoff.slept_ns() >= timeout_ns) return false;
    }
    return true;
  }

  [[nodiscard]] Recording* take() noexcept {
    is_on_ = false;
    return recording_.exchange(nullptr);
  }

  /// Signal-safe.
  void report(format::Diagnostic diagnostic, bool is_silent = false) noexcept {
    if (const Guard recording{*this}) recording->report(diagnostic, is_silent);
  }

 private:
  std::atomic<bool> is_on_{false};
  std::atomic<Recording*> recording_{nullptr};

 public:
  Shared shared;
};

}  // namespace profrt::recording
