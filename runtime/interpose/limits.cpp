// The profile's mapping is large, and must shrink when the host limits its own address space.

#include <sys/resource.h>

#include "runtime/interpose/hooks.h"
#include "runtime/libc/functions.h"
#include "runtime/libc/process.h"
#include "runtime/process/lifecycle.h"
#include "runtime/process/state.h"

namespace profrt::process {

int change_limit(pid_t process, int resource, const void* wanted, void* before) noexcept {
  // A sandbox takes away descriptors and file sizes before it installs its filter.
  const auto limit = reinterpret_cast<std::uintptr_t>(wanted);
  if ((resource == RLIMIT_NOFILE || resource == RLIMIT_FSIZE) && process == 0 && is_recording_here() &&
      os::is_readable(limit, sizeof(rlimit)) && os::peek<rlimit>(limit).rlim_max <= 3)
    before_losing_rights();
  const long result = arch::syscall(SYS_prlimit64, process, resource, wanted, before);
  if (resource == RLIMIT_AS && wanted != nullptr && is_recording_here()) {
    const recording::Recorder::Guard recording(state.recorder);
    if (recording::Chunk* const chunk = recording ? recording->existing_chunk() : nullptr)
      chunk->file.fit_address_space();
  }
  return libc::with_errno(result);
}

}  // namespace profrt::process

using profrt::process::change_limit;

#pragma GCC visibility push(default)
extern "C" {

[[gnu::weak]] int setrlimit(int resource, const rlimit* wanted) { return change_limit(0, resource, wanted, nullptr); }
[[gnu::weak]] int prlimit(pid_t process, profrt::libc::LimitResource resource, const rlimit* wanted, rlimit* before) {
  return change_limit(process, resource, wanted, before);
}

#if PROFRT_HAS_64_NAMES
[[gnu::weak]] int setrlimit64(int resource, const rlimit64* wanted) {
  return change_limit(0, resource, wanted, nullptr);
}
[[gnu::weak]] int prlimit64(pid_t process, profrt::libc::LimitResource resource, const rlimit64* wanted,
                            rlimit64* before) {
  return change_limit(process, resource, wanted, before);
}
#endif
}
#pragma GCC visibility pop
