#include "integrations/command/machine.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

namespace profrt::command {

PerfClock probe_perf_clock() {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_TASK_CLOCK;
  event.sample_period = 1'000'000;
  event.disabled = 1;
  event.exclude_kernel = 1;
  event.exclude_hv = 1;

  PerfClock clock;
  const long descriptor = syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (descriptor < 0) {
    clock.error = errno;
  } else {
    close(static_cast<int>(descriptor));
  }
  if (int level = 0; std::ifstream("/proc/sys/kernel/perf_event_paranoid") >> level) clock.paranoia = level;
  return clock;
}

}  // namespace profrt::command
