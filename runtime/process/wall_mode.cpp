#include "runtime/process/wall_mode.h"

#include <linux/prctl.h>

#include <optional>

#include "runtime/libc/functions.h"
#include "runtime/modules/sandbox.h"
#include "runtime/process/state.h"

/// A static program has it if it has dlopen.
extern "C" [[gnu::weak, gnu::visibility("default")]] int __dlclose(void*);

namespace profrt::process {
namespace {

void* run_watcher(void*) noexcept {
  this_thread.has_ended = true;
  state.watcher.run(state.sampler);
  return nullptr;
}

}  // namespace

void start_watcher() noexcept {
  state.watcher.reset();
  // The thread inherits this mask, so none of the host's signals go to it.
  const os::SignalsBlocked blocked;
  state.has_watcher_thread = libc::pthread_create(&state.watcher_thread, nullptr, run_watcher, nullptr) == 0;
  if (!state.has_watcher_thread) state.sampler.recorder.notice(format::Diagnostic::waits_unreadable);
}

void stop_watcher() noexcept {
  if (!state.has_watcher_thread.exchange(false)) return;
  state.watcher.ask_to_stop();
  libc::pthread_join(state.watcher_thread);
}

void restart_watcher_after_fork() noexcept {
  state.watcher.after_fork();
  if (state.has_watcher_thread) start_watcher();
}

}  // namespace profrt::process

/// The runtime reads libraries that are not on the reading thread's stack: the watcher those of a sleeping thread,
/// which may wake and unload one, and the module log those whose files are gone.
extern "C" [[gnu::weak, gnu::visibility("default")]] int dlclose(void* handle) noexcept {
  using namespace profrt;
  using process::state;
  static constinit libc::NextFunction<int(void*)> next;
  int (*const close)(void*) = next.get("dlclose", nullptr, __dlclose);
  if (close == nullptr) return -1;
  sampler::Sampler& sampler = state.sampler;
  if (!sampler.router.has_started() || !sampler.router.is_own_process()) return close(handle);

  const auto object = reinterpret_cast<std::uintptr_t>(handle);
  const modules::Module* untraceable = nullptr;
  if (const sampler::Recorder::Use use{sampler.recorder, false}; use && os::is_readable(object, sizeof(link_map))) {
    untraceable = sampler.recorder.modules().review_before_unloading(os::peek(object + offsetof(link_map, l_ld)));
  }
  const modules::ModuleLog::Unloading unloading(sampler.recorder.modules());
  std::optional<wall::Watcher::NoWalks> no_walks;
  if (state.has_watcher_thread.load(std::memory_order_relaxed)) no_walks.emplace(state.watcher);
  const int result = close(handle);
  sampler.code.modules.note_unloading(untraceable);
  return result;
}

/// Capabilities belong to a thread. If the host's come to differ from the watcher's, the next setuid succeeds in one
/// thread and fails in the other, and libc aborts. So the watcher ends first, and keeps no right that the host gives
/// up.
static void before_capabilities_change() noexcept {
  using profrt::process::state;
  if (!state.has_watcher_thread.load(std::memory_order_relaxed) || !state.sampler.router.is_own_process()) return;
  profrt::process::stop_watcher();
  state.sampler.recorder.notice(profrt::format::Diagnostic::waits_unreadable);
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
