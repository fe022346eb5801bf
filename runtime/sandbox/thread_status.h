#pragma once

#include <cstdint>
#include <optional>

#include "runtime/os/signal_set.h"

namespace profrt::sandbox {

/// From /proc/self/task/TID/status.
struct ThreadStatus {
  bool is_runnable = false;
  os::SignalSet blocked = 0;
  /// Before Linux 5.9 the kernel says only whether there are any.
  std::uint32_t filter_count = 0;
};

/// `tid` 0 is the calling thread. Nothing if the thread has ended or /proc is out of reach. Signal-safe.
[[nodiscard]] std::optional<ThreadStatus> status_of_thread(std::uint32_t tid) noexcept;

}  // namespace profrt::sandbox
