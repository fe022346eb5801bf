#include "runtime/threads/own_thread.h"

#include <linux/prctl.h>
#include <sched.h>

#include "runtime/libc/process.h"
#include "runtime/os/proc.h"
#include "runtime/os/signal_set.h"
#include "runtime/threads/thread_local.h"

namespace profrt::threads {
namespace {

/// The thread then never takes a descriptor that the host expects to get, and keeps none of the host's files open.
bool leave_hosts_descriptors() noexcept {
  constexpr long close_range = 436;
  constexpr unsigned and_unshare = 2;
  if (os::syscall(close_range, 0, ~0U, and_unshare) == 0) return true;
  if (os::syscall(SYS_unshare, CLONE_FILES) != 0) return false;
  base::Text<64> folder;
  os::for_each_number_in((folder << "/proc/self/task/" << os::thread_id() << "/fd").c_str(),
                         [](std::uint32_t descriptor, int own) {
                           if (static_cast<int>(descriptor) != own) os::syscall(SYS_close, descriptor);
                         });
  return true;
}

}  // namespace

bool begin_own_thread(const char* name, sandbox::FilterSet inherited_filters) noexcept {
  this_thread.has_ended = this_thread.is_in_engine = true;
  sandbox::inherit_filters(inherited_filters);
  os::change_mask(SIG_BLOCK, os::set_of(SIGBUS));
  os::syscall(SYS_prctl, PR_SET_NAME, name);
  // setuid in a host with threads needs each to take this signal.
  os::change_mask(SIG_UNBLOCK, os::set_of(libc::credentials_signal));
  return leave_hosts_descriptors();
}

}  // namespace profrt::threads
