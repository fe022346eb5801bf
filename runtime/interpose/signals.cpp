// The host's calls that set handlers, masks and alternate stacks. While nothing is being recorded they go straight on.

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "runtime/arch/system_interface.h"
#include "runtime/interpose/hooks.h"
#include "runtime/libc/functions.h"
#include "runtime/process/signal_handlers.h"
#include "runtime/process/threads.h"
#include "runtime/signals/fault_window.h"

namespace profrt::process {

int change_action(int signal, const struct sigaction* wanted, struct sigaction* before,
                  signals::SigactionFunction next) noexcept {
  if (!state.router.has_started()) return next(signal, wanted, before);
  const int result = state.router.change_action(signal, wanted, before, next);
  update_this_thread();
  release_unused_signals();
  return result;
}

int change_mask(int how, const sigset_t* wanted, sigset_t* before, signals::SigmaskFunction next) noexcept {
  if (!state.router.has_started()) return next(how, wanted, before);
  const os::SignalSet blocks = wanted != nullptr && how != SIG_UNBLOCK ? os::bits(*wanted) : 0;
  if ((blocks & os::set_of(SIGBUS)) != 0) signals::note_that_thread_blocks_faults();
  state.router.note_block(blocks);
  // First too, because the signal that the clocks still send may be about to be really blocked.
  update_this_thread();
  threads::Thread* const thread = this_thread.thread;
  if (thread == nullptr) return next(how, wanted, before);
  const int error = state.router.change_mask(thread->mask, how, wanted, before, next);
  update_this_thread();
  return error;
}

int change_alternate_stack(const stack_t* wanted, stack_t* before) noexcept {
  threads::Thread* const thread = this_thread.thread;
  if (thread == nullptr || !os::may_call(SYS_sigaltstack, wanted, before)) return libc::sigaltstack(wanted, before);
  if (wanted != nullptr && !state.router.is_own_process()) {
    // A child of vfork shares our notes with its parent. It takes no samples, so the kernel can have the host's stack.
    (void)signals::AlternateStack(thread->signal_stack).uninstall();
    return libc::sigaltstack(wanted, before);
  }
  return libc::with_errno(thread->signal_stack.change(wanted, before));
}

namespace {

/// The signals for which siginterrupt was last told to interrupt calls.
constinit std::atomic<os::SignalSet> interrupting{0};

int change_libcs_action(int signal, const struct sigaction* wanted, struct sigaction* before,
                        signals::SigactionFunction next) noexcept {
  if (wanted == nullptr || !state.router.has_started()) return process::change_action(signal, wanted, before, next);
  struct sigaction action = *wanted;
  action.sa_flags |= arch::libcs_action_flags;
  return process::change_action(signal, &action, before, next);
}

int change_action(int signal, const struct sigaction* wanted, struct sigaction* before) noexcept {
  return change_libcs_action(signal, wanted, before, libc::sigaction);
}

int change_mask(int how, const sigset_t* wanted, sigset_t* before) noexcept {
  return process::change_mask(how, wanted, before, libc::pthread_sigmask);
}

using Signal = sighandler_t(int, sighandler_t);

/// libc's `signal` calls its own sigaction, not ours. It is still the one to use where it can be, since a sanitizer
/// may have its own.
sighandler_t set_handler(int signal, sighandler_t handler, int flags, Signal* next) noexcept {
  struct sigaction before{};
  if (next != nullptr && !state.router.is_intercepted(signal)) {
    if (!state.router.has_started() || change_action(signal, nullptr, &before) != 0) return next(signal, handler);
    return next(signal, handler) == SIG_ERR ? SIG_ERR : before.sa_handler;
  }
  if (handler == SIG_ERR || signal < 1 || signal > os::last_signal) {
    errno = EINVAL;
    return SIG_ERR;
  }
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags =
      libc::signal_adds_to_action && (interrupting & os::set_of(signal)) != 0 ? flags & ~SA_RESTART : flags;
  if (libc::signal_adds_to_action && (flags & SA_NODEFER) == 0) os::bits(action.sa_mask) = os::set_of(signal);
  return change_action(signal, &action, &before) == 0 ? before.sa_handler : SIG_ERR;
}

sighandler_t set_lasting_handler(int signal, sighandler_t handler) noexcept {
  static constinit profrt::libc::NextFunction<Signal> next;
  return set_handler(signal, handler, SA_RESTART, next.get("signal", nullptr, nullptr));
}

sighandler_t set_one_shot_handler(int signal, sighandler_t handler) noexcept {
  return set_handler(signal, handler, libc::sysv_signal_flags, nullptr);
}

/// As siginterrupt.
int set_interrupting(int signal, int interrupts) noexcept {
  if (signal < 1 || signal > os::last_signal) return libc::with_errno(-EINVAL);
  interrupts != 0 ? interrupting |= os::set_of(signal) : interrupting &= ~os::set_of(signal);
  static constinit libc::NextFunction<int(int, int)> next;
  const auto set = next.get("siginterrupt", nullptr, nullptr);
  if (set != nullptr && !state.router.is_intercepted(signal)) return set(signal, interrupts);
  struct sigaction action{};
  if (change_action(signal, nullptr, &action) != 0) return -1;
  action.sa_flags = interrupts != 0 ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
  return change_action(signal, &action, nullptr);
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
  if (signal < 1 || signal > os::last_signal || (os::set_of(signal) & libc::reserved_signals) != 0)
    return libc::with_errno(-EINVAL);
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

int sigaction(int signal, const struct sigaction* wanted, struct sigaction* before) {
  return change_action(signal, wanted, before);
}

[[gnu::weak]] sighandler_t signal(int signal, sighandler_t handler) { return set_lasting_handler(signal, handler); }
[[gnu::weak]] sighandler_t bsd_signal(int signal, sighandler_t handler) { return set_lasting_handler(signal, handler); }
[[gnu::weak]] sighandler_t sysv_signal(int signal, sighandler_t handler) {
  return set_one_shot_handler(signal, handler);
}
/// What `signal` stands for in strict ISO C.
[[gnu::weak]] sighandler_t __sysv_signal(int signal, sighandler_t handler) {
  return set_one_shot_handler(signal, handler);
}

[[gnu::weak]] sighandler_t ssignal(int signal, sighandler_t handler) { return set_lasting_handler(signal, handler); }
[[gnu::weak]] sighandler_t sigset(int signal, sighandler_t handler) { return set_or_hold(signal, handler); }
[[gnu::weak]] int sigignore(int signal) {
  struct sigaction action{};
  action.sa_handler = SIG_IGN;
  return change_action(signal, &action, nullptr);
}

[[gnu::weak]] int siginterrupt(int signal, int interrupts) { return set_interrupting(signal, interrupts); }

[[gnu::weak]] int sighold(int signal) { return change_one_in_mask(SIG_BLOCK, signal) < 0 ? -1 : 0; }
[[gnu::weak]] int sigrelse(int signal) { return change_one_in_mask(SIG_UNBLOCK, signal) < 0 ? -1 : 0; }
[[gnu::weak]] int sigblock(int signals) { return change_short_mask(SIG_BLOCK, signals); }
[[gnu::weak]] int sigsetmask(int signals) { return change_short_mask(SIG_SETMASK, signals); }

int pthread_sigmask(int how, const sigset_t* wanted, sigset_t* before) { return change_mask(how, wanted, before); }

int sigprocmask(int how, const sigset_t* wanted, sigset_t* before) {
  return libc::with_errno(-change_mask(how, wanted, before));
}

int sigaltstack(const stack_t* wanted, stack_t* before) { return change_alternate_stack(wanted, before); }

// For dynamic_only.c. A library that wraps sigaction may be the caller of the first, so that must not go on to one.
int profrt_on_sigaction(int signal, const struct sigaction* wanted, struct sigaction* before) {
  return change_libcs_action(signal, wanted, before, libc::direct_sigaction);
}

int profrt_is_on_alternate_stack() {
  return this_thread.thread != nullptr && this_thread.thread->signal_stack.is_on_hosts() ? 1 : 0;
}
}
#pragma GCC visibility pop

/// This stays ours whichever `signal` the linker takes.
extern "C" [[gnu::alias("signal")]] sighandler_t profrt_own_signal(int, sighandler_t) noexcept;

bool profrt::process::are_signal_hooks_in_effect() noexcept {
  // A static program has no symbols to look up, and the linker has taken ours unless the host defines the name itself.
  const os::AddressRange own = libc::own_image().extent();
  const auto is_ours = [&](const char* name) {
    const auto address = reinterpret_cast<std::uintptr_t>(libc::find_permanent_symbol(name));
    return address == 0 || own.contains(address);
  };
  // A sanitizer that is linked in has a `signal` of its own, which goes round our sigaction.
  const bool is_displaced = &signal != &profrt_own_signal ||
                            reinterpret_cast<void*>(&syscall) != reinterpret_cast<void*>(&profrt_own_syscall);
  return !is_displaced && std::ranges::all_of(std::array{"sigaction", "signal", "sigprocmask", "syscall"}, is_ours);
}
