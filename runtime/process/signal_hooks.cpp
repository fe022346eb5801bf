// The host's calls that set handlers, masks and alternate stacks. While nothing is being recorded they go straight on.

#include <cerrno>

#include "runtime/process/libc.h"
#include "runtime/process/threads.h"

namespace profrt::process {
namespace {

int change_action(int signal, const struct sigaction* wanted, struct sigaction* before) noexcept {
  signals::Router& router = state.sampler.router;
  if (!router.has_started()) return libc::sigaction(signal, wanted, before);
  const int result = router.change_action(signal, wanted, before, libc::sigaction);
  update_this_thread();
  return result;
}

int change_mask(int how, const sigset_t* wanted, sigset_t* before) noexcept {
  sampler::Thread* const thread = this_thread.thread;
  if (thread == nullptr) return libc::pthread_sigmask(how, wanted, before);
  // First too, because the signal that the clocks still send may be about to be really blocked.
  update_this_thread();
  const int error = state.sampler.router.change_mask(thread->mask, how, wanted, before, libc::pthread_sigmask);
  update_this_thread();
  return error;
}

using Signal = sighandler_t(int, sighandler_t);

/// libc's `signal` calls its own sigaction, not ours. It is still the one to use where it can be, since it alone knows
/// what siginterrupt was told.
sighandler_t set_handler(int signal, sighandler_t handler, int flags, Signal* next) noexcept {
  struct sigaction before{};
  if (next != nullptr && !state.sampler.router.is_claimed(signal)) {
    if (!state.sampler.router.has_started() || change_action(signal, nullptr, &before) != 0)
      return next(signal, handler);
    return next(signal, handler) == SIG_ERR ? SIG_ERR : before.sa_handler;
  }
  if (handler == SIG_ERR || signal < 1 || signal > sys::last_signal) {
    errno = EINVAL;
    return SIG_ERR;
  }
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  if ((flags & SA_NODEFER) == 0) sys::bits(action.sa_mask) = sys::set_of(signal);
  return change_action(signal, &action, &before) == 0 ? before.sa_handler : SIG_ERR;
}

sighandler_t set_lasting_handler(int signal, sighandler_t handler) noexcept {
  static constinit NextFunction<Signal> next;
  return set_handler(signal, handler, SA_RESTART, next.get("signal", nullptr, nullptr));
}

sighandler_t set_one_shot_handler(int signal, sighandler_t handler) noexcept {
  return set_handler(signal, handler, static_cast<int>(SA_RESETHAND | SA_NODEFER | SA_INTERRUPT), nullptr);
}

}  // namespace
}  // namespace profrt::process

using namespace profrt::process;

// Those that programs are known to define for themselves are weak.
#pragma GCC visibility push(default)
extern "C" {

int sigaction(int signal, const struct sigaction* wanted, struct sigaction* before) noexcept {
  return change_action(signal, wanted, before);
}

[[gnu::weak]] sighandler_t signal(int signal, sighandler_t handler) noexcept {
  return set_lasting_handler(signal, handler);
}
[[gnu::weak]] sighandler_t bsd_signal(int signal, sighandler_t handler) noexcept {
  return set_lasting_handler(signal, handler);
}
[[gnu::weak]] sighandler_t sysv_signal(int signal, sighandler_t handler) noexcept {
  return set_one_shot_handler(signal, handler);
}
/// What `signal` stands for in strict ISO C.
[[gnu::weak]] sighandler_t __sysv_signal(int signal, sighandler_t handler) noexcept {
  return set_one_shot_handler(signal, handler);
}

int pthread_sigmask(int how, const sigset_t* wanted, sigset_t* before) noexcept {
  return change_mask(how, wanted, before);
}

int sigprocmask(int how, const sigset_t* wanted, sigset_t* before) noexcept {
  return libc::with_errno(-change_mask(how, wanted, before));
}

int sigaltstack(const stack_t* wanted, stack_t* before) noexcept {
  profrt::sampler::Thread* const thread = this_thread.thread;
  if (thread == nullptr) return libc::sigaltstack(wanted, before);
  return libc::with_errno(thread->signal_stack.change(wanted, before));
}
}
#pragma GCC visibility pop
