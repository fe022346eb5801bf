// The host's calls that give up capabilities or install a seccomp filter.

#include <linux/prctl.h>

#include "runtime/libc/functions.h"
#include "runtime/modules/sandbox.h"
#include "runtime/process/engines.h"
#include "runtime/process/state.h"

/// Capabilities belong to a thread. If the host's come to differ from those of a thread of ours, the next setuid
/// succeeds in one and fails in the other, and libc aborts. So ours ends first, and keeps no right that the host gives
/// up.
static void before_capabilities_change() noexcept {
  using namespace profrt::process;
  if (is_recording_here() && wall_engine.end_own_threads())
    state.recorder.report(profrt::format::Diagnostic::waits_unreadable);
}

extern "C" [[gnu::weak, gnu::visibility("default")]] int capset(void* header, const void* data) noexcept {
  before_capabilities_change();
  return profrt::libc::with_errno(profrt::os::syscall(SYS_capset, header, data));
}

/// Declared with `...` in libc, which on x86-64 is called in the same way.
extern "C" [[gnu::weak, gnu::visibility("default")]] int prctl(int option, long second, long third, long fourth,
                                                               long fifth) noexcept {
  using namespace profrt;
  using namespace profrt::process;
  if (option == PR_SET_KEEPCAPS || option == PR_SET_SECUREBITS) before_capabilities_change();
  if (option == PR_SET_SECCOMP || option == PR_SET_NO_NEW_PRIVS) profrt::modules::may_be_sandboxed = true;
  static constinit profrt::libc::NextFunction<int(int, long, long, long, long)> next;
  if (const auto call = next.get("prctl", nullptr, nullptr)) return call(option, second, third, fourth, fifth);
  return libc::with_errno(profrt::os::syscall(SYS_prctl, option, second, third, fourth, fifth));
}
