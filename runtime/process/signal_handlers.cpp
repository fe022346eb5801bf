#include "runtime/process/signal_handlers.h"

#include "runtime/arch/stack_switch.h"
#include "runtime/process/threads.h"

namespace profrt::process {
namespace {

using sampler::Thread;

/// What a sample needs of our own stack, with room to spare.
constexpr std::uintptr_t stack_needed = 48 << 10;

/// Whether a handler that asks for an alternate stack, and has set none, had better stay on ours. Away from the
/// thread's own stack there may be no room for it. Go is such a host: it finds ours with a raw system call, and relies
/// on it.
bool stays_on_our_stack(const Thread& thread, int signal, std::uintptr_t sp) noexcept {
  if (thread.signal_stack.host_has_one() || !state.sampler.router.wants_alternate_stack(signal)) return false;
  // A copy, since the signal may have interrupted a walk.
  unwind::StackBounds bounds = thread.context->bounds;
  return !bounds.reach(sp).contains(sp);
}

void forward(int signal, arch::SignalFrame frame, const void* handler_cfa) noexcept {
  static constexpr signals::ThreadStack no_stack;
  const Thread* const thread = this_thread.thread;
  const bool may_move = thread != nullptr && !stays_on_our_stack(*thread, signal, frame.interrupted_sp());
  state.sampler.router.forward(signal, frame, handler_cfa == frame.context, may_move ? thread->signal_stack : no_stack);
}

bool is_sample(const Thread* thread, int signal, const siginfo_t& info) noexcept {
  if (state.sampler.is_tick(info) || (thread != nullptr && thread->perf.sent(info))) return true;
  // From a perf clock that has been stopped since, or that the image before an exec had.
  return info.si_code == POLL_IN && !state.sampler.router.host_handles(signal);
}

/// Returns whether the signal is the host's to have now.
bool handle(Thread& thread, int signal, arch::SignalFrame frame) noexcept {
  sampler::Sampler& sampler = state.sampler;
  const bool is_ours = is_sample(&thread, signal, *frame.info);
  if (!is_ours && !sampler.router.is_own_process()) return true;
  if (is_ours && (sampler.is_tick(*frame.info) || thread.perf.sent(*frame.info))) {
    sampler.take_sample(thread, *frame.info, frame.context->uc_mcontext);
  }
  const bool is_parked = !is_ours && sampler.router.park(thread.mask, signal, frame);
  if (is_parked) {
    // A sample that waited with the host's signal would be taken for it, or merge with it.
    if (thread.clock_signal == signal) sampler.silence_clocks(thread);
    signals::Router::resend(signal, *frame.info);
  }
  sampler.update_clocks(thread, os::bits(frame.context->uc_sigmask));
  return !is_ours && !is_parked;
}

void on_claimed_signal(int signal, siginfo_t* info, void* context) noexcept {
  const arch::SignalFrame frame{info, static_cast<ucontext_t*>(context)};
  if (is_invitation(*info)) {
    sampler::TickClock::stop_sender(*info);
    return adopt_this_thread(os::bits(frame.context->uc_sigmask), &frame.context->uc_stack);
  }

  Thread* const thread = this_thread.thread;
  bool is_hosts = !is_sample(thread, signal, *info);
  if (thread != nullptr) {
    const os::AddressRange own = thread->own_stack();
    const std::uintptr_t sp = arch::stack_pointer();
    // The host can have put its own alternate stack in place of ours with a raw system call.
    if (!own.contains(sp)) {
      arch::call_on_stack(own.high, [&] { is_hosts = handle(*thread, signal, frame); });
    } else if (sp - own.low >= stack_needed) {
      is_hosts = handle(*thread, signal, frame);
    }
  }
  if (is_hosts) forward(signal, frame, __builtin_dwarf_cfa());
}

void on_forwarded_signal(int signal, siginfo_t* info, void* context) noexcept {
  forward(signal, {info, static_cast<ucontext_t*>(context)}, __builtin_dwarf_cfa());
}

}  // namespace

void start_routing_signals(int signal) noexcept {
  state.sampler.router.start(signal, on_claimed_signal, on_forwarded_signal);
}

}  // namespace profrt::process
