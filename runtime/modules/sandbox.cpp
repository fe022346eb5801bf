#include "runtime/modules/sandbox.h"

#include <linux/prctl.h>

#include "runtime/os/syscall.h"

namespace profrt::modules {

constinit std::atomic<bool> may_be_sandboxed{false};

void look_for_new_filter() noexcept {
  static constinit std::atomic<bool> was_unfiltered{false};
  if (may_be_sandboxed) return;
  if (os::syscall(SYS_prctl, PR_GET_SECCOMP) <= 0) {
    was_unfiltered = true;
  } else if (was_unfiltered) {
    may_be_sandboxed = true;
  }
}

}  // namespace profrt::modules
