#include "runtime/signals/router.h"

#include <bit>

#include "runtime/arch/stack_switch.h"
#include "runtime/libc/functions.h"
#include "runtime/os/proc.h"
#include "runtime/sandbox/needs.h"
#include "runtime/signals/fault_window.h"

namespace profrt::signals {
namespace {

using os::set_of;
using os::SignalSet;

constexpr SignalSet unblockable = set_of(SIGKILL) | set_of(SIGSTOP);

void* handler_of(const struct sigaction& action) noexcept { return reinterpret_cast<void*>(action.sa_handler); }

bool is_function(void* handler) noexcept {
  return handler != reinterpret_cast<void*>(SIG_DFL) && handler != reinterpret_cast<void*>(SIG_IGN);
}

template <typename Visit>
void for_each_signal(SignalSet signals, Visit visit) noexcept {
  for (; signals != 0; signals &= signals - 1) visit(std::countr_zero(signals) + 1);
}

/// What the kernel would have done with no handler of ours.
void act_without_handler(int signal, arch::SignalFrame frame, bool is_kernel_frame, bool is_ignored) noexcept {
  if (is_fault(signal, *frame.info)) {
    if (is_kernel_frame) {
      // The instruction runs again, and the kernel ends a process that faults with the signal blocked. So the core
      // dump and the kernel's log show the host's own fault.
      note_that_thread_blocks_faults();
      os::bits(frame.context->uc_sigmask) |= set_of(signal);
      return;
    }
  } else if (is_ignored || is_ignored_by_default(signal) || os::process_id() == 1) {
    return;
  }
  // It would merge with a pending sample, which the kernel drops once its clock has stopped.
  while (os::take_pending(set_of(signal))) continue;
  if (set_disposition(signal, SIG_DFL) && resend(signal, *frame.info)) return;
  // A seccomp filter keeps us from raising it. This is how a shell would have reported it.
  arch::syscall(SYS_exit_group, 128 + signal);
}

}  // namespace

void Router::Action::store(const struct sigaction& action) noexcept {
  mask = os::bits(action.sa_mask) & ~unblockable;
  flags = action.sa_flags;
  handler = handler_of(action);
}

struct sigaction Router::Action::load() const noexcept {
  struct sigaction action{};
  action.sa_handler = reinterpret_cast<sighandler_t>(handler.load());
  os::bits(action.sa_mask) = mask;
  action.sa_flags = flags;
  return action;
}

void Router::start(Handler on_claimed, Handler on_forwarded, bool has_hooks) noexcept {
  if (has_started()) return;
  on_claimed_ = on_claimed;
  on_forwarded_ = on_forwarded;
  has_hooks_ = has_hooks;
  if (!has_hooks) note_that_any_thread_may_block_faults();
  note_hosts_action(SIGBUS);
  pid_ = os::process_id();
  install(SIGBUS);

  // Handlers from before our start, such as a sanitizer's.
  for_each_signal(~(unblockable | libc::reserved_signals | set_of(SIGBUS)), [&](int signal) {
    struct sigaction action{};
    if (change_kernel_action(signal, nullptr, &action) != 0) return;
    actions_[signal].store(action);
    if (is_function(handler_of(action))) change_action(signal, &action, nullptr, change_kernel_action);
  });
}

void Router::claim_sampling_signal(int signal) noexcept {
  if (sampling_signal() != 0) return;
  note_block(os::current_mask());
  may_move_ = signal == 0;
  may_move_ ? reconsider_choice() : claim(signal);
  // Work inside a handler that blocks everything is sampled too.
  for_each_signal(~claimed_.load(), [&](int other) {
    if (!host_handles(other) || (actions_[other].mask & sentinel) == 0) return;
    struct sigaction action{};
    if (change_action(other, nullptr, &action, change_kernel_action) != 0) return;
    if (is_function(handler_of(action))) change_action(other, &action, nullptr, change_kernel_action);
  });
}

void Router::after_fork() noexcept {
  if (has_started()) pid_ = os::process_id();
  sandbox::forget_borrower();
  reset_fault_windows_after_fork();
}

void Router::note_bypass() noexcept {
  is_bypassed_ = true;
  note_that_any_thread_may_block_faults();
  reconsider_choice();
}

void Router::note_block(SignalSet signals) noexcept {
  if ((signals & sentinel) != 0 || (signals & all_candidates & ~blocked_) == 0 || !is_own_process()) return;
  blocked_ |= signals;
  reconsider_choice();
}

bool Router::is_own_process() const noexcept {
  const long pid = os::syscall(SYS_getpid);
  if (pid > 0) return pid == pid_.load(std::memory_order_relaxed);
  // In such a child, libc still has the parent's tid.
  const long tid = os::syscall(SYS_gettid);
  const long libcs_tid = tid > 0 ? libc::own_thread_id() : 0;
  return has_started() && (libcs_tid != 0 ? tid == libcs_tid : !sandbox::is_borrowed_thread());
}

bool Router::is_claimed(int signal) const noexcept { return (claimed_.load() & set_of(signal)) != 0; }

bool Router::is_intercepted(int signal) const noexcept {
  return signal >= 1 && signal <= os::last_signal && (is_claimed(signal) || (signal == SIGBUS && has_started()));
}

bool Router::host_handles(int signal) const noexcept { return is_function(actions_[signal].handler); }

bool Router::host_ignores(int signal) const noexcept {
  return actions_[signal].handler == reinterpret_cast<void*>(SIG_IGN);
}

bool Router::survives_queue_overflow() noexcept {
  struct sigaction action{};
  return change_kernel_action(SIGIO, nullptr, &action) == 0 && action.sa_handler != SIG_DFL;
}

void Router::note_hosts_action(int signal) noexcept {
  struct sigaction hosts{};
  if (change_action(signal, nullptr, &hosts, change_kernel_action) == 0) actions_[signal].store(hosts);
}

void Router::claim(int signal) noexcept {
  // No clock may send a signal that has no handler.
  if (!may_change_action(signal, this, nullptr) || !may_change_action(signal, nullptr, this)) return;
  note_hosts_action(signal);
  claimed_ |= set_of(signal);
  released_ &= ~set_of(signal);
  install(signal);
  sampling_signal_ = signal;
}

/// Gives the kernel our handler for an intercepted signal.
void Router::install(int signal) noexcept {
  const struct sigaction hosts = actions_[signal].load();
  const int restarts = !host_handles(signal) || (hosts.sa_flags & SA_RESTART) != 0 ? SA_RESTART : 0;
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | restarts;
  if (signal == SIGBUS) {
    // With the host's own mask, `forward` needs no system call.
    action.sa_sigaction = on_forwarded_;
    action.sa_mask = for_kernel(hosts).sa_mask;
    action.sa_flags |= host_handles(signal) ? hosts.sa_flags & SA_NODEFER : 0;
    // A thread that may not change the action could not borrow the handler.
    const bool can_lend = sandbox::meets(sandbox::filters_of_thread(std::nullopt), sandbox::Need::ignored_faults);
    return install_fault_handler(action, host_ignores(signal) && can_lend ? &hosts : nullptr);
  }
  action.sa_sigaction = on_claimed_;
  // The sentinel stays as it was, to show the handler the mask of an interrupted sigsuspend.
  os::bits(action.sa_mask) = ~(sentinel | set_of(SIGBUS));
  set_kernel_action(signal, action);
}

void Router::reconsider_choice() noexcept {
  if (!may_move_) return;
  HostsUse use{.received = received_, .blocked = blocked_};
  for_each_signal(all_candidates, [&](int signal) {
    struct sigaction hosts{};
    change_action(signal, nullptr, &hosts, change_kernel_action);
    if (is_function(handler_of(hosts))) use.handled |= set_of(signal);
    if (hosts.sa_handler == SIG_IGN) use.ignored |= set_of(signal);
  });
  const int best = choose_signal(sampling_signal(), has_hooks_ && !is_bypassed_, use);
  if (best != sampling_signal()) claim(best);
}

SignalSet Router::releasable() const noexcept {
  SignalSet ignored = 0;
  for_each_signal(
      claimed_.load(std::memory_order_relaxed) & ~released_.load(std::memory_order_relaxed), [&](int signal) {
        const bool is_ignored = host_ignores(signal) || (is_ignored_by_default(signal) && !host_handles(signal));
        if (is_ignored && signal != sampling_signal()) ignored |= set_of(signal);
      });
  return ignored;
}

void Router::release_all_but(SignalSet in_use) noexcept {
  for_each_signal(releasable() & ~in_use, [&](int signal) {
    released_ |= set_of(signal);
    struct sigaction hosts = actions_[signal].load();
    // The host may be setting it to the default just now, and a late sample must not meet that.
    if (!is_ignored_by_default(signal) || is_function(handler_of(hosts))) hosts.sa_handler = SIG_IGN;
    set_kernel_action(signal, hosts);
    if ((released_ & set_of(signal)) == 0) install(signal);
  });
}

/// A host that handles a signal and blocks it in particular means it: the kernel does just that inside the handler.
SignalSet Router::hideable(SignalSet hosts_mask) const noexcept {
  const int signal = sampling_signal();
  return signal != 0 && ((hosts_mask & sentinel) != 0 || !host_handles(signal)) ? set_of(signal) : 0;
}

struct sigaction Router::for_kernel(const struct sigaction& hosts) const noexcept {
  struct sigaction action = hosts;
  if (!is_function(handler_of(hosts))) return action;
  if ((hosts.sa_flags & SA_ONSTACK) != 0) {
    action.sa_sigaction = on_forwarded_;
    action.sa_flags |= arch::flags_for_context;
  }
  auto& mask = os::bits(action.sa_mask);
  if ((mask & set_of(SIGBUS)) != 0) note_that_any_thread_may_block_faults();
  if ((mask & sentinel) != 0) mask &= ~hideable(mask);
  return action;
}

int Router::change_action(int signal, const struct sigaction* wanted, struct sigaction* before,
                          SigactionFunction next) noexcept {
  // The host's own filter has its say on a call that we might not have passed on.
  if (signal < 1 || signal > os::last_signal || !may_change_action(signal, wanted, before)) {
    return next(signal, wanted, before);
  }
  Action& noted = actions_[signal];
  const struct sigaction hosts_before = noted.load();

  const bool is_ours =
      wanted != nullptr && (wanted->sa_sigaction == on_forwarded_ || wanted->sa_sigaction == on_claimed_);
  const bool was_intercepted = is_intercepted(signal);
  struct sigaction in_kernel{};
  if (wanted == nullptr || is_ours || !is_own_process()) {
    // A sanitizer would answer from its own notes, which lack what we kept from it.
    if ((was_intercepted ? change_kernel_action : next)(signal, wanted, &in_kernel) != 0) return -1;
  } else if (was_intercepted) {
    change_kernel_action(signal, nullptr, &in_kernel);
    noted.store(*wanted);
    released_ &= ~set_of(signal);
    install(signal);
    if (signal == sampling_signal() || (signal != SIGBUS && sampling_signal() == queued_signal)) reconsider_choice();
  } else {
    const struct sigaction action = for_kernel(*wanted);
    // A signal that is on its way to the old handler must still find it.
    if (is_function(handler_of(*wanted))) noted.store(*wanted);
    if (next(signal, &action, &in_kernel) != 0) return -1;
  }
  if (before == nullptr) return 0;

  *before = in_kernel;
  const bool has_our_handler = in_kernel.sa_sigaction == on_claimed_ || in_kernel.sa_sigaction == on_forwarded_;
  if (has_our_handler) before->sa_handler = hosts_before.sa_handler;
  if (has_our_handler) before->sa_flags &= hosts_before.sa_flags | ~arch::flags_for_context;
  if (has_our_handler && was_intercepted) before->sa_flags = hosts_before.sa_flags;
  if (is_function(handler_of(in_kernel)) && before->sa_handler == hosts_before.sa_handler) {
    const SignalSet altered = has_our_handler && was_intercepted ? os::all_signals : claimed_.load();
    os::bits(before->sa_mask) = (os::bits(in_kernel.sa_mask) & ~altered) | (os::bits(hosts_before.sa_mask) & altered);
  }
  return 0;
}

SignalSet Router::hosts_mask(const VirtualMask& thread, SignalSet real_mask) const noexcept {
  return real_mask | (thread.hidden(real_mask) & claimed_.load(std::memory_order_relaxed));
}

SignalSet Router::hide(VirtualMask& thread, SignalSet hosts_mask) const noexcept {
  const SignalSet hidden = hideable(hosts_mask) & ~thread.deferred;
  // Without the sentinel, nothing would tell us when sigreturn lifts a real block, so one must not become virtual.
  const SignalSet seen = (hosts_mask & sentinel) != 0 ? hosts_mask : hosts_mask & (hidden | thread.deferred);
  thread.set(seen, all_candidates);
  return hosts_mask & ~hidden;
}

int Router::change_mask(VirtualMask& thread, int how, const sigset_t* wanted, sigset_t* before,
                        SigmaskFunction next) noexcept {
  sigset_t request{};
  const SignalSet asked = wanted != nullptr ? os::bits(*wanted) : 0;
  os::bits(request) = how == SIG_UNBLOCK ? asked : asked & ~(hideable(asked) & ~thread.deferred);
  sigset_t real_before{};
  if (const int error = next(how, wanted != nullptr ? &request : nullptr, &real_before); error != 0) return error;
  const SignalSet hosts_before = hosts_mask(thread, os::bits(real_before));
  if (before != nullptr) os::bits(*before) = hosts_before;
  if (wanted == nullptr) return 0;

  const auto apply = [&](SignalSet mask, SignalSet change) {
    return how == SIG_SETMASK ? change : how == SIG_BLOCK ? mask | change : mask & ~change;
  };
  const SignalSet hosts_after = apply(hosts_before, asked);
  const SignalSet real_now = apply(os::bits(real_before), os::bits(request));
  VirtualMask changed = thread;
  if (changed.deferred != 0) changed.deferred &= hosts_after & os::pending_signals();
  SignalSet real_after = hide(changed, hosts_after);
  if (changed != thread) {
    if (is_own_process()) {
      thread = changed;
    } else {
      real_after = hosts_after;
    }
  }
  if (const SignalSet extra = real_now & ~real_after & claimed_; extra != 0) os::change_mask(SIG_UNBLOCK, extra);
  if (const SignalSet lacking = real_after & ~real_now & claimed_; lacking != 0) os::change_mask(SIG_BLOCK, lacking);
  return 0;
}

bool Router::defer(VirtualMask& thread, int signal, arch::SignalFrame frame) noexcept {
  if ((received_.fetch_or(set_of(signal)) & set_of(signal)) == 0 && signal == sampling_signal()) reconsider_choice();
  auto& interrupted_mask = os::bits(frame.context->uc_sigmask);
  // If it is really blocked, or the sentinel is not as the frame has it, a call such as sigsuspend let it through.
  const bool was_let_through =
      (interrupted_mask & set_of(signal)) != 0 || (interrupted_mask & ~os::current_mask() & sentinel) != 0;
  if (was_let_through || (thread.hidden(interrupted_mask) & set_of(signal)) == 0) {
    thread.deferred &= interrupted_mask;
    return false;
  }
  interrupted_mask |= set_of(signal);
  thread.deferred |= set_of(signal);
  return true;
}

void Router::forward(int signal, arch::SignalFrame frame, bool is_kernel_frame, const AlternateStack& stack) noexcept {
  Action& action = actions_[signal];
  void* const handler = action.handler;
  const int flags = action.flags;
  if (!is_function(handler)) {
    return act_without_handler(signal, frame, is_kernel_frame, handler == reinterpret_cast<void*>(SIG_IGN));
  }

  if (signal == SIGBUS) note_that_thread_blocks_faults();
  if (!is_kernel_frame) return reinterpret_cast<Handler>(handler)(signal, frame.info, frame.context);
  frame = stack.place(frame, (flags & SA_ONSTACK) != 0);
  if (is_intercepted(signal) && (flags & SA_RESETHAND) != 0) action.handler = reinterpret_cast<void*>(SIG_DFL);
  if (is_claimed(signal) && os::may_call(SYS_rt_sigprocmask, SIG_SETMASK, &frame, nullptr, sizeof(SignalSet))) {
    const SignalSet own = (flags & SA_NODEFER) != 0 ? 0 : set_of(signal);
    const SignalSet mask = os::bits(frame.context->uc_sigmask) | action.mask | own;
    if ((mask & set_of(SIGBUS)) != 0) note_that_thread_blocks_faults();
    profrt_enter_handler_with_mask(signal, frame.info, frame.context, handler, mask & ~libc::reserved_signals);
  }
  profrt_enter_handler(signal, frame.info, frame.context, handler);
}

void Router::before_exec() noexcept {
  const bool is_own = is_own_process();
  if (is_own) hold_ignored_faults(true);
  for_each_signal(claimed_ | set_of(SIGBUS), [&](int signal) {
    // The notes are the parent's, and a child may have changed its action since.
    if (!host_ignores(signal)) return;
    struct sigaction hosts{};
    if (change_action(signal, nullptr, &hosts, change_kernel_action) == 0 && hosts.sa_handler == SIG_IGN) {
      set_disposition(signal, SIG_IGN);
    }
  });
}

void Router::after_failed_exec() noexcept {
  if (!is_own_process()) return;
  hold_ignored_faults(false);
  for_each_signal((claimed_ & ~released_) | set_of(SIGBUS), [&](int signal) {
    if (host_ignores(signal)) install(signal);
  });
}

}  // namespace profrt::signals
