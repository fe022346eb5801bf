#include "runtime/os/limits.h"

#include "runtime/os/syscall.h"

namespace profrt::os {

std::uint64_t limit_of(int resource) noexcept {
  static constinit std::atomic<std::uint64_t> last_seen[2] = {RLIM_INFINITY, RLIM_INFINITY};
  std::atomic<std::uint64_t>& known = last_seen[resource == RLIMIT_AS ? 1 : 0];
  if (rlimit limit{}; os::syscall(SYS_prlimit64, 0, resource, nullptr, &limit) == 0) known = limit.rlim_cur;
  return known;
}

}  // namespace profrt::os
