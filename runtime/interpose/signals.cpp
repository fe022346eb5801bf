// The host's calls that set handlers, masks and alternate stacks. While nothing is being recorded they go straight on.

#include <cerrno>

#include "runtime/libc/functions.h"
#include "runtime/process/threads.h"

namespace profrt::process {
namespace {

int change_action(int signal, const struct sigaction* wanted, struct sigaction* before) noexcept {
  signals::Router& router = state.router;
  if (!router.has_started()) return libc::sigaction(signal, wanted, before);
  const int result = router.change_action(signal, wanted, before, libc::sigaction);
  update_this_thread();
  return result;
}

int change_mask(int how, const sigset_t* wanted, sigset_t* before) noexcept {
  // First too, because the signal that the clocks still send may be about to be really blocked.
  update_this_thread();
  threads::Thread* const thread = this_thread.thread;
  if (thread == nullptr) return libc::pthread_sigmask(how, wanted, before);
  const int error = state.router.change_mask(thread->mask, how, wanted, before, libc::pthread_sigmask);
  update_this_thread();
  return error;
}

using Signal = sighandler_t(int, sighandler_t);

/// libc's `signal` calls its own sigaction, not ours. It is still the one to use where it can be, since it alone knows
/// what siginterrupt was told.
sighandler_t set_handler(int signal, sighandler_t handler, int flags, Signal* next) noexcept {
  struct sigaction before{};
  if (next != nullptr && !state.router.is_claimed(signal)) {
    if (!state.router.has_started() || change_action(signal, nullptr, &before) != 0) return next(signal, handler);
    return next(signal, handler) == SIG_ERR ? SIG_ERR : before.sa_handler;
  }
  if (handler == SIG_ERR || signal < 1 || signal > os::last_signal) {
    errno = EINVAL;
    return SIG_ERR;
  }
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  if ((flags & SA_NODEFER) == 0) os::bits(action.sa_mask) = os::set_of(signal);
  return change_action(signal, &action, &before) == 0 ? before.sa_handler : SIG_ERR;
}

sighandler_t set_lasting_handler(int signal, sighandler_t handler) noexcept {
  static constinit profrt::libc::NextFunction<Signal> next;
  return set_handler(signal, handler, SA_RESTART, next.get("signal", nullptr, nullptr));
}

sighandler_t set_one_shot_handler(int signal, sighandler_t handler) noexcept {
  return set_handler(signal, handler, static_cast<int>(SA_RESETHAND | SA_NODEFER | SA_INTERRUPT), nullptr);
}

/// As sigblock: the first 32 signals, as bits.
int change_short_mask(int how, int signals) noexcept {
  sigset_t wanted{};
  sigset_t before{};
  os::bits(wanted) = static_cast<unsigned>(signals);
  change_mask(how, &wanted, &before);
  return static_cast<int>(os::bits(before));
}

/// Returns whether it was blocked, or -1 with errno set.
int change_one_in_mask(int how, int signal) noexcept {
  if (signal < 1 || signal > os::last_signal || signal == 32 || signal == 33) return libc::with_errno(-EINVAL);
  sigset_t wanted{};
  sigset_t before{};
  os::bits(wanted) = os::set_of(signal);
  change_mask(how, &wanted, &before);
  return (os::bits(before) & os::set_of(signal)) != 0 ? 1 : 0;
}

/// As sigset.
sighandler_t set_or_hold(int signal, sighandler_t handler) noexcept {
  struct sigaction action{};
  struct sigaction before{};
  action.sa_handler = handler;
  if (change_action(signal, handler == SIG_HOLD ? nullptr : &action, &before) != 0) return SIG_ERR;
  return change_one_in_mask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, signal) == 1 ? SIG_HOLD : before.sa_handler;
}

}  // namespace
}  // namespace profrt::process

using namespace profrt;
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

[[gnu::weak]] sighandler_t ssignal(int signal, sighandler_t handler) noexcept {
  return set_lasting_handler(signal, handler);
}
[[gnu::weak]] sighandler_t sigset(int signal, sighandler_t handler) noexcept { return set_or_hold(signal, handler); }
[[gnu::weak]] int sigignore(int signal) noexcept {
  struct sigaction action{};
  action.sa_handler = SIG_IGN;
  return change_action(signal, &action, nullptr);
}

[[gnu::weak]] int sighold(int signal) noexcept { return change_one_in_mask(SIG_BLOCK, signal) < 0 ? -1 : 0; }
[[gnu::weak]] int sigrelse(int signal) noexcept { return change_one_in_mask(SIG_UNBLOCK, signal) < 0 ? -1 : 0; }
[[gnu::weak]] int sigblock(int signals) noexcept { return change_short_mask(SIG_BLOCK, signals); }
[[gnu::weak]] int sigsetmask(int signals) noexcept { return change_short_mask(SIG_SETMASK, signals); }

int pthread_sigmask(int how, const sigset_t* wanted, sigset_t* before) noexcept {
  return change_mask(how, wanted, before);
}

int sigprocmask(int how, const sigset_t* wanted, sigset_t* before) noexcept {
  return libc::with_errno(-change_mask(how, wanted, before));
}

int sigaltstack(const stack_t* wanted, stack_t* before) noexcept {
  profrt::threads::Thread* const thread = this_thread.thread;
  if (thread == nullptr) return libc::sigaltstack(wanted, before);
  if (wanted != nullptr && !state.router.is_own_process()) {
    // A child of vfork shares our notes with its parent. It takes no samples, so the kernel can have the host's stack.
    (void)profrt::signals::ThreadStack(thread->signal_stack).uninstall();
    return libc::sigaltstack(wanted, before);
  }
  return libc::with_errno(thread->signal_stack.change(wanted, before));
}
}
#pragma GCC visibility pop
