#include "runtime/signals/unblockable.h"

#include <atomic>

namespace profrt::signals {
namespace {

constinit std::atomic<Handler> libcs_handler{nullptr};
constinit std::atomic<Handler> tick_handler{nullptr};

void on_signal(int signal, siginfo_t* info, void* context) noexcept {
  if (info->si_code != SI_TIMER) return libcs_handler.load()(signal, info, context);
  // The return from the handler undoes this.
  os::change_mask(SIG_BLOCK, ~os::set_of(SIGBUS));
  tick_handler.load()(signal, info, context);
}

}  // namespace

int share_unblockable_signal(Handler on_tick) noexcept {
  // libc's sigaction refuses this signal. The kernel's structure begins with the handler and the flags on every CPU.
  struct {
    Handler handler;
    unsigned long flags;
    unsigned long rest[2];
  } action{};
  constexpr int signal = libc::credentials_signal;
  if (os::syscall(SYS_rt_sigaction, signal, nullptr, &action, sizeof(os::SignalSet)) != 0) return 0;
  if (action.handler == on_signal) return signal;
  if ((action.flags & SA_SIGINFO) == 0 || reinterpret_cast<std::uintptr_t>(action.handler) <= 1) return 0;
  libcs_handler = action.handler;
  tick_handler = on_tick;
  action.handler = on_signal;
  return os::syscall(SYS_rt_sigaction, signal, &action, nullptr, sizeof(os::SignalSet)) == 0 ? signal : 0;
}

}  // namespace profrt::signals
