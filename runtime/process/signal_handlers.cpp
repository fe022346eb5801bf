#include "runtime/process/signal_handlers.h"

#include "runtime/arch/stack_switch.h"
#include "runtime/os/scratch_stack.h"
#include "runtime/process/engines.h"
#include "runtime/process/threads.h"

namespace profrt::process {
namespace {

using recording::Recorder;
using threads::Thread;

/// What a sample needs of our own stack, with room to spare.
constexpr std::uintptr_t stack_needed = 48 << 10;

/// Whether a handler that asks for an alternate stack, and has set none, had better stay on ours. Away from the
/// thread's own stack there may be no room for it. Go is such a host: it finds ours with a raw system call, and relies
/// on it.
bool stays_on_our_stack(const Thread& thread, int signal, std::uintptr_t sp) noexcept {
  if (thread.signal_stack.host_has_one() || !state.router.wants_alternate_stack(signal)) return false;
  // A copy, since the signal may have interrupted a walk.
  unwind::StackBounds bounds = this_thread.stacks.bounds;
  return !bounds.reach(sp).contains(sp);
}

void forward(int signal, arch::SignalFrame frame, const void* handler_cfa) noexcept {
  static constexpr signals::ThreadStack no_stack;
  const Thread* const thread = this_thread.thread;
  const bool may_move = thread != nullptr && !stays_on_our_stack(*thread, signal, frame.interrupted_sp());
  state.router.forward(signal, frame, handler_cfa == frame.context, may_move ? thread->signal_stack : no_stack);
}

/// Whether the signal is one of a clock of ours that has been stopped since, or that the image before an exec had.
bool is_stray_sample(int signal, const siginfo_t& info) noexcept {
  return cpu_engine.is_tick(info) || (info.si_code == POLL_IN && !state.router.host_handles(signal));
}

/// Returns whether the signal is the host's to have now.
bool handle(Thread& thread, int signal, arch::SignalFrame frame) noexcept {
  const Recorder::Guard recording(state.recorder);
  const bool has_clocks = recording && cpu_engine.runs_in(*recording) && thread.is_attached;
  cpu::CpuThread* const cpu = has_clocks ? &thread.get<cpu::CpuThread>() : nullptr;
  const bool is_sample = cpu != nullptr && (cpu_engine.is_tick(*frame.info) || cpu->perf.sent(*frame.info));
  const bool is_ours = is_sample || is_stray_sample(signal, *frame.info);
  if (!is_ours && !state.router.is_own_process()) return true;
  if (is_sample) cpu_engine.take_sample(*recording, thread, *frame.info, frame.context->uc_mcontext);
  const bool is_parked = !is_ours && state.router.park(thread.mask, signal, frame);
  if (is_parked) {
    // A sample that waited with the host's signal would be taken for it, or merge with it.
    if (cpu != nullptr && cpu->clock_signal == signal) cpu_engine.silence_clocks(*cpu);
    signals::Router::resend(signal, *frame.info);
  }
  if (cpu != nullptr) cpu_engine.resume(*recording, thread, os::bits(frame.context->uc_sigmask));
  return !is_ours && !is_parked;
}

void on_claimed_signal(int signal, siginfo_t* info, void* context) noexcept {
  const arch::SignalFrame frame{info, static_cast<ucontext_t*>(context)};
  bool is_hosts = !is_stray_sample(signal, *info);
  // The first signal of clocks that another thread has armed. It is on the host's stack, which may have little room.
  if (this_thread.thread == nullptr && !is_hosts && !this_thread.has_ended) {
    os::on_scratch_stack([&] {
      const Recorder::Guard recording(state.recorder);
      return recording && bind_this_thread(*recording, os::bits(frame.context->uc_sigmask), &frame.context->uc_stack);
    });
  }

  if (Thread* const thread = this_thread.thread) {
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

void start_routing_signals(int signal) noexcept { state.router.start(signal, on_claimed_signal, on_forwarded_signal); }

}  // namespace profrt::process
