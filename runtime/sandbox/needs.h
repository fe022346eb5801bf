#pragma once

// What each part of the runtime cannot do without. Any other call may fail, and costs only what it was for. All of it
// is signal-safe.

#include "runtime/sandbox/filters.h"

namespace profrt::sandbox {

enum class Need : std::uint16_t {
  /// To run a handler of ours, keep it out of our own work, and outlive a profile that is cut short: any recording of a
  /// thread.
  signals = 1,
  /// To weigh samples.
  cpu_clocks = 2,
  /// To begin a recording, as a forked child must.
  new_recording = 4,
  /// To lengthen the profile.
  growing_files = 8,
  /// To tell which file a library came from, and whether that has changed.
  inspecting_files = 16,
  /// For libc to start a thread of ours, and to load a library.
  new_thread = 32,
  loading_libraries = 64,
  /// For a thread of ours to work, and for it and then the process to end.
  own_thread = 128,
  /// To borrow the handler of a SIGBUS that the host ignores.
  ignored_faults = 256,
  /// To put back a pending SIGBUS, which writing to the profile lets through.
  pending_faults = 512,
};

[[nodiscard]] constexpr Need operator|(Need one, Need other) noexcept {
  return static_cast<Need>(static_cast<unsigned>(one) | static_cast<unsigned>(other));
}

[[nodiscard]] bool meets(FilterSet filters, Need needs) noexcept;

/// For the calling thread.
[[nodiscard]] inline bool can(Need needs) noexcept {
  return os::call_check.load(std::memory_order_relaxed) == nullptr || meets(filters_of_this_thread(), needs);
}

/// Whether they would answer some call by ending the thread alone. If that is the host's last, the process must end.
[[nodiscard]] bool may_kill_a_thread(FilterSet filters) noexcept;

}  // namespace profrt::sandbox
