#pragma once

#include <optional>

namespace profrt::command {

struct PerfClock {
  int error = 0;                ///< Why the kernel refused it; 0 if it did not.
  std::optional<int> paranoia;  ///< kernel.perf_event_paranoid
};

/// Opens the perf task clock as the runtime would, and closes it.
[[nodiscard]] PerfClock probe_perf_clock();

}  // namespace profrt::command
