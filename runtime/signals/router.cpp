#include "runtime/signals/router.h"

#include <initializer_list>

#include "runtime/arch/stack_switch.h"
#include "runtime/os/proc.h"

/// libc's sigaction under the name that neither we nor a sanitizer replace.
extern "C" [[gnu::visibility("default")]] int __sigaction(int, const struct sigaction*, struct sigaction*) noexcept;

namespace profrt::signals {
namespace {

using os::set_of;
using os::SignalSet;

constexpr SignalSet unblockable = set_of(SIGKILL) | set_of(SIGSTOP);
/// libc keeps these two for itself.
constexpr SignalSet libcs_own = set_of(32) | set_of(33);

/// SA_RESTORER, which libc adds to every action.
constexpr int restorer_flag = 0x04000000;

void* handler_of(const struct sigaction& action) noexcept { return reinterpret_cast<void*>(action.sa_handler); }

bool is_function(void* handler) noexcept {
  return handler != reinterpret_cast<void*>(SIG_DFL) && handler != reinterpret_cast<void*>(SIG_IGN);
}

bool is_ignored_by_default(int signal) noexcept { return signal == SIGURG || signal == SIGWINCH; }

void set_disposition(int signal, sighandler_t disposition) noexcept {
  struct sigaction action{};
  action.sa_handler = disposition;
  __sigaction(signal, &action, nullptr);
}

}  // namespace

void Router::resend(int signal, siginfo_t& info) noexcept {
  if (info.si_code == SI_TKILL) {
    os::syscall(SYS_rt_tgsigqueueinfo, os::process_id(), os::thread_id(), signal, &info);
  } else {
    // Only a thread that names itself may forge a sender. The signal still goes to the whole process.
    os::syscall(SYS_rt_sigqueueinfo, os::thread_id(), signal, &info);
  }
}

void Router::Action::store(const struct sigaction& action) noexcept {
  mask = os::bits(action.sa_mask) & ~unblockable;
  flags = action.sa_flags;
  handler = handler_of(action);
}

void Router::Action::load(struct sigaction& action) const noexcept {
  action.sa_handler = reinterpret_cast<sighandler_t>(handler.load());
  os::bits(action.sa_mask) = mask;
  action.sa_flags = flags;
}

void Router::start(int signal, Handler on_claimed, Handler on_forwarded) noexcept {
  if (has_started()) return;
  on_claimed_ = on_claimed;
  on_forwarded_ = on_forwarded;
  pid_ = os::process_id();
  may_move_ = signal == 0;
  claim(may_move_ ? SIGURG : signal);
  if (host_handles(sampling_signal())) move_away_from(sampling_signal());

  // Handlers from before our start, such as a sanitizer's.
  for (int other = 1; other <= os::last_signal; ++other) {
    struct sigaction action{};
    if ((set_of(other) & (claimed_ | unblockable | libcs_own)) != 0 || __sigaction(other, nullptr, &action) != 0)
      continue;
    if (is_function(handler_of(action))) change_action(other, &action, nullptr, __sigaction);
  }
}

void Router::after_fork() noexcept { pid_ = os::process_id(); }

bool Router::is_own_process() const noexcept { return pid_ == os::process_id(); }

bool Router::is_claimed(int signal) const noexcept {
  return signal >= 1 && signal <= os::last_signal && (claimed_.load() & set_of(signal)) != 0;
}

bool Router::host_handles(int signal) const noexcept { return is_function(actions_[signal].handler); }

void Router::claim(int signal) noexcept {
  struct sigaction hosts{};
  change_action(signal, nullptr, &hosts, __sigaction);
  actions_[signal].store(hosts);
  claimed_ |= set_of(signal);
  install_claimed(signal);
  sampling_signal_ = signal;
}

void Router::install_claimed(int signal) noexcept {
  struct sigaction action{};
  action.sa_sigaction = on_claimed_;
  // The witness stays as it was, to show the handler the mask of an interrupted sigsuspend.
  os::bits(action.sa_mask) = ~witness;
  const bool restarts = !host_handles(signal) || (actions_[signal].flags & SA_RESTART) != 0;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | (restarts ? SA_RESTART : 0);
  __sigaction(signal, &action, nullptr);
}

void Router::move_away_from(int signal) noexcept {
  if (!may_move_ || signal != sampling_signal()) return;
  for (const int other : {SIGURG, SIGWINCH}) {
    struct sigaction hosts{};
    change_action(other, nullptr, &hosts, __sigaction);
    if (other != signal && !is_function(handler_of(hosts))) return claim(other);
  }
  if (signal != queued_signal) claim(queued_signal);
}

/// A host that handles a signal and blocks it in particular means it: the kernel does just that inside the handler.
SignalSet Router::hideable(SignalSet hosts_mask) const noexcept {
  const int signal = sampling_signal();
  return (hosts_mask & witness) != 0 || !host_handles(signal) ? set_of(signal) : 0;
}

struct sigaction Router::for_kernel(const struct sigaction& hosts) const noexcept {
  struct sigaction action = hosts;
  if (!is_function(handler_of(hosts))) return action;
  if ((hosts.sa_flags & SA_ONSTACK) != 0) action.sa_sigaction = on_forwarded_;
  // Work inside a handler that blocks everything is sampled too.
  if ((os::bits(action.sa_mask) & witness) != 0) os::bits(action.sa_mask) &= ~set_of(sampling_signal());
  return action;
}

int Router::change_action(int signal, const struct sigaction* wanted, struct sigaction* before,
                          SigactionFunction next) noexcept {
  if (signal < 1 || signal > os::last_signal) return next(signal, wanted, before);
  Action& noted = actions_[signal];
  struct sigaction hosts_before{};
  noted.load(hosts_before);

  const bool is_ours =
      wanted != nullptr && (wanted->sa_sigaction == on_forwarded_ || wanted->sa_sigaction == on_claimed_);
  struct sigaction in_kernel{};
  if (wanted == nullptr || is_ours || !is_own_process()) {
    if (next(signal, wanted, &in_kernel) != 0) return -1;
  } else if (is_claimed(signal)) {
    __sigaction(signal, nullptr, &in_kernel);
    noted.store(*wanted);
    noted.flags |= restorer_flag;
    install_claimed(signal);
    if (host_handles(signal)) move_away_from(signal);
  } else {
    const struct sigaction action = for_kernel(*wanted);
    // A signal that is on its way to the old handler must still find it.
    if (is_function(handler_of(*wanted))) noted.store(*wanted);
    if (next(signal, &action, &in_kernel) != 0) return -1;
  }
  if (before == nullptr) return 0;

  *before = in_kernel;
  if (in_kernel.sa_sigaction == on_claimed_ || in_kernel.sa_sigaction == on_forwarded_) {
    before->sa_handler = hosts_before.sa_handler;
  }
  if (in_kernel.sa_sigaction == on_claimed_) before->sa_flags = hosts_before.sa_flags;
  if (is_function(handler_of(in_kernel)) && before->sa_handler == hosts_before.sa_handler) {
    const SignalSet altered = in_kernel.sa_sigaction == on_claimed_ ? os::all_signals : claimed_.load();
    os::bits(before->sa_mask) = (os::bits(in_kernel.sa_mask) & ~altered) | (os::bits(hosts_before.sa_mask) & altered);
  }
  return 0;
}

SignalSet Router::hosts_mask(const ThreadMask& thread, SignalSet real_mask) const noexcept {
  return real_mask | (thread.hidden(real_mask) & claimed_.load(std::memory_order_relaxed));
}

SignalSet Router::hide(ThreadMask& thread, SignalSet hosts_mask) const noexcept {
  const SignalSet hidden = hideable(hosts_mask) & ~thread.parked;
  // Without the witness, nothing would tell us when sigreturn lifts a real block, so one must not become a belief.
  const SignalSet believed = (hosts_mask & witness) != 0 ? hosts_mask : hosts_mask & (hidden | thread.parked);
  thread.believe(believed, set_of(SIGURG) | set_of(SIGWINCH) | claimed_.load(std::memory_order_relaxed));
  return hosts_mask & ~hidden;
}

int Router::change_mask(ThreadMask& thread, int how, const sigset_t* wanted, sigset_t* before,
                        SigmaskFunction next) noexcept {
  sigset_t request{};
  const SignalSet asked = wanted != nullptr ? os::bits(*wanted) : 0;
  os::bits(request) = how == SIG_UNBLOCK ? asked : asked & ~(hideable(asked) & ~thread.parked);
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
  ThreadMask changed = thread;
  if (changed.parked != 0) changed.parked &= hosts_after & os::pending_signals();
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

bool Router::park(ThreadMask& thread, int signal, arch::SignalFrame frame) noexcept {
  auto& interrupted_mask = os::bits(frame.context->uc_sigmask);
  // If it is really blocked, or the witness is not as the frame has it, a call such as sigsuspend let it through.
  const bool was_let_through =
      (interrupted_mask & set_of(signal)) != 0 || (interrupted_mask & ~os::current_mask() & witness) != 0;
  if (was_let_through || (thread.hidden(interrupted_mask) & set_of(signal)) == 0) {
    thread.parked &= interrupted_mask;
    return false;
  }
  interrupted_mask |= set_of(signal);
  thread.parked |= set_of(signal);
  move_away_from(signal);
  return true;
}

void Router::forward(int signal, arch::SignalFrame frame, bool is_kernel_frame, const ThreadStack& stack) noexcept {
  Action& action = actions_[signal];
  void* const handler = action.handler;
  const int flags = action.flags;
  if (!is_function(handler)) {
    if (handler != reinterpret_cast<void*>(SIG_DFL) || is_ignored_by_default(signal)) return;
    set_disposition(signal, SIG_DFL);
    return resend(signal, *frame.info);
  }

  if (is_kernel_frame) frame = stack.place(frame, (flags & SA_ONSTACK) != 0);
  if (is_claimed(signal) && is_kernel_frame) {
    const SignalSet own = (flags & SA_NODEFER) != 0 ? 0 : set_of(signal);
    const SignalSet mask = os::bits(frame.context->uc_sigmask) | action.mask | own;
    if ((flags & SA_RESETHAND) != 0) action.handler = reinterpret_cast<void*>(SIG_DFL);
    profrt_enter_handler_with_mask(signal, frame.info, frame.context, handler, mask & ~libcs_own);
  }
  if (is_kernel_frame) profrt_enter_handler(signal, frame.info, frame.context, handler);
  reinterpret_cast<Handler>(handler)(signal, frame.info, frame.context);
}

void Router::before_exec() noexcept {
  for (int signal = 1; signal <= os::last_signal; ++signal) {
    struct sigaction hosts{};
    if (is_claimed(signal) && change_action(signal, nullptr, &hosts, __sigaction) == 0 && hosts.sa_handler == SIG_IGN) {
      set_disposition(signal, SIG_IGN);
    }
  }
}

void Router::after_failed_exec() noexcept {
  for (int signal = 1; signal <= os::last_signal; ++signal) {
    if (is_claimed(signal) && is_own_process()) install_claimed(signal);
  }
}

}  // namespace profrt::signals
