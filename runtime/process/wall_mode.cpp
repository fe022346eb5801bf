#include "runtime/process/wall_mode.h"

#include "runtime/process/libc.h"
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
  const sys::SignalsBlocked blocked;
  state.has_watcher_thread = libc::pthread_create(&state.watcher_thread, nullptr, run_watcher, nullptr) == 0;
  if (!state.has_watcher_thread) state.sampler.recorder.notice(format::Notice::waits_unreadable);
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

/// The watcher reads a sleeping thread's libraries, and that thread may wake and unload one.
extern "C" [[gnu::weak, gnu::visibility("default")]] int dlclose(void* handle) noexcept {
  using namespace profrt::process;
  static constinit NextFunction<int(void*)> next;
  int (*const close)(void*) = next.get("dlclose", nullptr, __dlclose);
  if (close == nullptr) return -1;
  if (!state.has_watcher_thread.load(std::memory_order_relaxed)) return close(handle);
  const profrt::wall::Watcher::NoWalks no_walks(state.watcher);
  return close(handle);
}
