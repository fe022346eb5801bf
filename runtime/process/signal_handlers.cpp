#include "runtime/process/signal_handlers.h"

#include <bit>

#include "runtime/os/scratch_stack.h"
#include "runtime/process/engines.h"
#include "runtime/process/threads.h"
#include "runtime/recording/mapping_guard.h"
#include "runtime/sandbox/filters.h"
#include "runtime/sandbox/quiescence.h"
#include "runtime/signals/fault_window.h"

namespace profrt::process {
namespace {

using recording::Recorder;
using threads::Thread;

/// What a sample needs of our own stack, with room to spare.
constexpr std::uintptr_t stack_needed = 48 << 10;
constexpr std::uint64_t lock_timeout_ns = 20'000'000;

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
  static constexpr signals::AlternateStack no_stack;
  const Thread* const thread = this_thread.thread;
  const bool may_move = thread != nullptr && !stays_on_our_stack(*thread, signal, frame.interrupted_sp());
  state.router.forward(signal, frame, handler_cfa == frame.handler_cfa(), may_move ? thread->signal_stack : no_stack);
}

/// Whether the signal is from a clock of ours, even one that has been stopped since.
bool is_from_a_clock(int signal, const siginfo_t& info) noexcept {
  return cpu_engine.is_tick(info) || cpu::PerfClock::may_have_sent(signal, info);
}

/// Null unless the thread has clocks in this recording.
cpu::CpuThread* clocks_of(const Recorder::Guard& recording, Thread& thread) noexcept {
  return recording && cpu_engine.runs_in(*recording) && thread.is_attached ? &thread.get<cpu::CpuThread>() : nullptr;
}

/// Returns whether the signal is the host's to have now.
bool handle(Thread& thread, int signal, arch::SignalFrame frame) noexcept {
  auto& mask = os::bits(frame.context->uc_sigmask);
  const signals::FaultWindow window(mask);
  const Recorder::Guard recording(state.recorder);
  cpu::CpuThread* const cpu = clocks_of(recording, thread);
  const int clock_signal = cpu != nullptr ? cpu->clock_signal : 0;
  const bool is_sample = cpu != nullptr && (cpu_engine.is_tick(*frame.info) || cpu->perf.sent(*frame.info));
  const bool is_ours = is_sample || is_from_a_clock(signal, *frame.info);
  if (!is_ours && !state.router.is_own_process()) return true;
  if (is_sample) {
    sandbox::forget_borrower();
    cpu_engine.take_sample(*recording, thread, *frame.info, frame.context->uc_mcontext);
  }
  const bool is_deferred = !is_ours && state.router.defer(thread.mask, signal, frame);
  if (is_deferred) {
    // A sample that waited with the host's signal would be taken for it, or merge with it.
    if (clock_signal == signal) cpu_engine.silence_clocks(*cpu);
    signals::resend(signal, *frame.info);
  }
  if (cpu != nullptr) cpu_engine.resume(*recording, thread, mask);
  if (!is_ours || (cpu != nullptr && cpu->clock_signal != clock_signal)) release_unused_signals();
  return !is_ours && !is_deferred;
}

void on_claimed_signal(int signal, siginfo_t* info, void* context) noexcept {
  const arch::SignalFrame frame{info, static_cast<ucontext_t*>(context)};
  // The first signal of clocks that another thread has armed. It is on the host's stack, which may have little room.
  if (this_thread.thread == nullptr && !this_thread.has_ended && is_from_a_clock(signal, *info)) {
    os::on_scratch_stack([&] {
      auto& mask = os::bits(frame.context->uc_sigmask);
      const signals::FaultWindow window(mask);
      const Recorder::Guard recording(state.recorder);
      return recording && bind_this_thread(*recording, mask, &frame.context->uc_stack);
    });
  }

  Thread* const thread = this_thread.thread;
  const os::AddressRange own = thread != nullptr ? thread->own_stack() : os::AddressRange{};
  const std::uintptr_t sp = arch::stack_pointer();
  bool is_hosts = false;
  if (own.contains(sp) && sp - own.low >= stack_needed) {
    is_hosts = handle(*thread, signal, frame);
  } else if (thread != nullptr && !own.contains(sp)) {
    // The host can have put its own alternate stack in place of ours with a system call that no hook saw.
    os::on_other_stack(own.high, [&] { is_hosts = handle(*thread, signal, frame); });
  } else {
    is_hosts = !is_from_a_clock(signal, *info);
  }
  if (is_hosts) forward(signal, frame, PROFRT_OWN_CFA());
}

void on_forwarded_signal(int signal, siginfo_t* info, void* context) noexcept {
  const arch::SignalFrame frame{info, static_cast<ucontext_t*>(context)};
  if (signal == SIGBUS && info != nullptr) {
    const bool is_done = signals::is_fault(signal, *info)
                             ? recording::recover_from_fault(reinterpret_cast<std::uintptr_t>(info->si_addr))
                             : signals::defer_sent_sigbus(frame);
    if (is_done) return;
  }
  forward(signal, frame, PROFRT_OWN_CFA());
}

}  // namespace

void start_routing_signals() noexcept {
  if (!state.router.has_started())
    state.router.start(on_claimed_signal, on_forwarded_signal, are_signal_hooks_in_effect());
}

void release_unused_signals() noexcept {
  const os::SignalSet releasable = state.router.releasable();
  if (releasable == 0 || !state.router.is_own_process()) return;
  os::SignalSet in_use = 0;
  const os::SignalsBlocked blocked;
  const Recorder::Guard recording(state.recorder, Recorder::Guard::Scope::no_file);
  const bool has_seen_all = state.threads.visit(lock_timeout_ns, [&](threads::Entry& entry) {
    Thread* const thread = entry.thread();
    if (thread == nullptr) return;
    // The kernel drops what is pending of a signal once it is ignored.
    in_use |= thread->mask.deferred;
    const cpu::CpuThread* const cpu = clocks_of(recording, *thread);
    const int signal = cpu != nullptr ? cpu->clock_signal : 0;
    if (signal != 0 && (os::set_of(signal) & releasable) != 0 && !cpu_engine.send_reminder(*thread))
      in_use |= os::set_of(signal);
  });
  if (has_seen_all) state.router.release_all_but(in_use);
}

void leave_fatal_signals() noexcept {
  if (!state.router.has_started()) return state.router.note_bypass();
  if (!state.router.is_own_process()) return;
  state.router.note_bypass();
  update_this_thread();
  if (!signals::is_ignored_by_default(state.router.sampling_signal())) return;
  const os::SignalsBlocked blocked;
  const Recorder::Guard recording(state.recorder, Recorder::Guard::Scope::no_file);
  // A thread that sleeps would move only at its next sample, which is one too many.
  state.threads.visit(os::ns_per_second, [&](threads::Entry& entry) {
    Thread* const thread = entry.thread();
    cpu::CpuThread* const cpu =
        thread != nullptr && thread != this_thread.thread ? clocks_of(recording, *thread) : nullptr;
    if (cpu == nullptr || cpu->clock_signal == 0 || signals::is_ignored_by_default(cpu->clock_signal)) return;
    // From here its handler leaves the clocks alone, and its hooks wait for the entry's lock.
    thread->is_attached = false;
    if (sandbox::wait_for_thread(entry.tid) && !signals::is_ignored_by_default(cpu->clock_signal)) {
      cpu_engine.stop_clocks(*cpu);
      // For a last sample to be delivered.
      sandbox::wait_for_thread(entry.tid);
    }
    thread->is_attached = true;
    if (cpu->clock_signal == 0) (void)cpu_engine.send_reminder(*thread);
  });
}

void discard_pending_samples() noexcept {
  for (os::SignalSet rest = os::pending_signals(); rest != 0; rest &= rest - 1) {
    const int signal = std::countr_zero(rest) + 1;
    if (signal == SIGBUS || !state.router.is_intercepted(signal)) continue;
    for (siginfo_t info; os::take_pending(os::set_of(signal), &info);) {
      if (is_from_a_clock(signal, info)) continue;
      signals::resend(signal, info);
      break;
    }
  }
}

}  // namespace profrt::process
