#include "runtime/signals/unblockable.h"

#include <atomic>
#include <bit>

#include "runtime/arch/system_interface.h"
#include "runtime/os/backoff.h"
#include "runtime/os/time.h"

namespace profrt::signals {
namespace {

constinit std::atomic<Handler> libcs_handler{nullptr};
constinit std::atomic<Handler> tick_handler{nullptr};
constinit std::atomic<int> handlers_being_replaced{0};

/// The wait has a limit, since a fork may have left the count behind.
bool has_libcs_handler() noexcept {
  for (os::Backoff backoff;
       libcs_handler == nullptr && handlers_being_replaced != 0 && backoff.slept_ns() < os::ns_per_second;)
    backoff.sleep();
  return libcs_handler != nullptr;
}

void on_signal(int signal, siginfo_t* info, void* context) noexcept {
  if (libc::handles_unblockable_lazily && info->si_code != SI_TIMER && !has_libcs_handler()) return;
  if (info->si_code != SI_TIMER) return libcs_handler.load()(signal, info, context);
  // The return from the handler undoes this.
  os::change_mask(libc::handles_unblockable_lazily ? SIG_SETMASK : SIG_BLOCK, ~os::set_of(SIGBUS));
  tick_handler.load()(signal, info, context);
}

/// For a libc that installs its handler at any moment, over ours. A tick that it then gets does no harm.
[[maybe_unused]] int share_before_libc() noexcept {
  constexpr int signal = libc::unblockable_signal;
  arch::KernelSigaction action{};
  arch::KernelSigaction before{};
  // libc has given the action of SIGBUS, which is ours, the code that returns from a handler.
  if (os::syscall(SYS_rt_sigaction, SIGBUS, nullptr, &action, sizeof action.mask) != 0) return 0;
  action.handler = std::bit_cast<sighandler_t>(&on_signal);
  action.flags = (action.flags & arch::libcs_action_flags) | SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  action.mask = os::all_signals;

  // Only the call that replaces libc's handler can tell what that was, and on_signal waits for the answer.
  const os::SignalsBlocked blocked;
  ++handlers_being_replaced;
  const bool is_shared = os::syscall(SYS_rt_sigaction, signal, &action, &before, sizeof action.mask) == 0;
  if (is_shared && before.handler != action.handler && reinterpret_cast<std::uintptr_t>(before.handler) > 1)
    libcs_handler = std::bit_cast<Handler>(before.handler);
  --handlers_being_replaced;
  return is_shared ? signal : 0;
}

}  // namespace

int share_unblockable_signal(Handler on_tick) noexcept {
  if constexpr (libc::handles_unblockable_lazily) {
    tick_handler = on_tick;
    return share_before_libc();
  }
  // libc's sigaction refuses this signal. The kernel's structure begins with the handler and the flags on every CPU.
  struct {
    Handler handler;
    unsigned long flags;
    unsigned long rest[2];
  } action{};
  constexpr int signal = libc::unblockable_signal;
  if (os::syscall(SYS_rt_sigaction, signal, nullptr, &action, sizeof(os::SignalSet)) != 0) return 0;
  if (action.handler == on_signal) return signal;
  if ((action.flags & SA_SIGINFO) == 0 || reinterpret_cast<std::uintptr_t>(action.handler) <= 1) return 0;
  libcs_handler = action.handler;
  tick_handler = on_tick;
  action.handler = on_signal;
  return os::syscall(SYS_rt_sigaction, signal, &action, nullptr, sizeof(os::SignalSet)) == 0 ? signal : 0;
}

}  // namespace profrt::signals
