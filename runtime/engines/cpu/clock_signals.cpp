// What the CPU engine does when one of a thread's clocks signals.

#include <utility>

#include "runtime/engines/cpu/cpu_engine.h"
#include "runtime/engines/cpu/cpu_samples.h"
#include "runtime/os/time.h"
#include "runtime/sandbox/probe.h"

namespace profrt::cpu {
namespace {

using recording::ClockChoice;
using recording::Recording;
using threads::Thread;

/// What ticks miss of a life so long is a small part of it.
constexpr std::uint64_t long_life_ns = 150'000'000;

}  // namespace

void CpuEngine::take_sample(Recording& recording, Thread& thread, const siginfo_t& info,
                            const mcontext_t& interrupted) noexcept {
  CpuThread& cpu = thread.get<CpuThread>();
  const bool is_perf = !is_tick(info);
  cpu.has_had_tick |= !is_perf;
  if (cpu.stand_in_due_ns != 0) return take_stand_in(recording, thread, is_perf, interrupted);
  if (cpu.first_due_ns != 0) return take_childs_first(recording, thread, is_perf, interrupted);
  const std::uint64_t now_ns = os::monotonic_ns();
  const std::optional<std::uint64_t> estimate =
      is_perf ? cpu.account.estimate_cpu(now_ns - cpu.last_tick_ns) : std::nullopt;
  const CpuReading reading = is_perf ? CpuReading{estimate ? *estimate : os::thread_cpu_ns()} : read_cpu();
  if (!is_perf) cpu.last_tick_ns = cpu.budget.is_strained() ? 0 : now_ns;
  const SampleWeight weight =
      is_perf ? cpu.account.on_perf(reading.exact) : cpu.account.on_tick(reading, cpu.perf.is_running());
  if (!is_perf || !cpu.ticks.is_running()) thread.info.read_name();
  const bool is_time_for_perf = (cpu.wants_perf_at_next_signal || PerfClock::is_last(info)) && cpu.clock_signal != 0 &&
                                is_perf == cpu.perf.is_running();
  if (is_time_for_perf) {
    sandbox::look_for_new_filters();
    stop_perf(cpu);
  }
  is_perf ? cpu.boost.note_user_time(weight.stack_ns) : cpu.boost.note_tick();
  if (weight.stack_ns != 0 || weight.unsampled_ns != 0) {
    record_sample(recording, thread, {is_perf, now_ns, reading.exact, weight}, interrupted);
  } else {
    cpu.handler_end_ns = os::monotonic_ns();
    cpu.idle_signals_ns += std::min(cpu.handler_end_ns - now_ns, plausible_handler_ns);
  }
  if (is_time_for_perf) restart_perf(recording, thread);
  if (is_perf && recording.settings().clock == ClockChoice::mostly_posix && reading.exact > long_life_ns)
    retire_perf(recording, cpu);
  if (cpu.account.is_overdue(reading.exact) || cpu.boost.is_due(reading.exact))
    watch_kernel_time(recording, thread, reading.exact);
}

/// At the usual period. If that is refused, the ticks take over at theirs.
[[gnu::noinline]] void CpuEngine::restart_perf(Recording& recording, Thread& thread) noexcept {
  CpuThread& cpu = thread.get<CpuThread>();
  start_perf(recording, thread, cpu.period_ns);
  if (!cpu.perf.is_running()) retire_perf(recording, cpu);
}

/// The first signal of a thread whose perf clock stands in for the tick.
[[gnu::noinline]] void CpuEngine::take_stand_in(Recording& recording, Thread& thread, bool is_perf,
                                                const mcontext_t& interrupted) noexcept {
  CpuThread& cpu = thread.get<CpuThread>();
  const std::uint64_t now_ns = os::monotonic_ns();
  const bool expired_in_kernel = is_perf && os::thread_cpu_ns() > cpu.stand_in_due_ns + delivery_ns;
  stop_perf(cpu);
  if (expired_in_kernel) {
    cpu.wants_perf_at_next_signal = true;
    return record_missed_first(recording, thread);
  }
  thread.info.read_name();
  const CpuReading reading = read_cpu();
  record_sample(recording, thread, {is_perf, now_ns, reading.exact, cpu.account.on_tick(reading, false)}, interrupted);
  restart_perf(recording, thread);
}

/// A child that outlives its first, random period stands for a whole one, and so for its siblings that did not. If that
/// ran out in the kernel, only a tick there has its stack.
[[gnu::noinline, gnu::cold]] void CpuEngine::take_childs_first(Recording& recording, Thread& thread, bool is_perf,
                                                               const mcontext_t& interrupted) noexcept {
  CpuThread& cpu = thread.get<CpuThread>();
  const CpuReading reading = read_cpu();
  const bool is_in_kernel = !is_perf && cpu.account.pass_tick(reading);
  const bool is_late = reading.exact > (is_in_kernel ? cpu.first_due_ns : cpu.first_late_ns);
  if (!is_perf && !is_late) return;
  SampleWeight weight = cpu.account.on_perf(reading.exact);
  if (is_late && !is_in_kernel) std::swap(weight.stack_ns, weight.unsampled_ns);
  // Its short period could run out again in the handler. A tick's sample is marked by whether it runs.
  if (is_perf) stop_perf(cpu);
  record_sample(recording, thread, {is_perf, os::monotonic_ns(), reading.exact, weight}, interrupted);
  sandbox::look_for_new_filters();
  restart_perf(recording, thread);
}

/// Gathers what a report needs to correct the ticks, should the thread be in step with them.
[[gnu::noinline]] void CpuEngine::watch_kernel_time(Recording& recording, Thread& thread,
                                                    std::uint64_t cpu_ns) noexcept {
  CpuThread& cpu = thread.get<CpuThread>();
  const bool is_of_use = cpu.perf.is_running() && cpu.ticks.is_running() && is_keeping_every_sample(recording);
  if (is_of_use && cpu.account.is_overdue(cpu_ns))
    record_missed_kernel_time(recording, thread, cpu.account.take_missed(read_cpu()));
  if (!cpu.boost.is_due(cpu_ns)) return;

  const std::uint64_t fast_ns = RateBoost::fast_period_ns(cpu.period_ns, recording.tick_ns());
  if (!cpu.boost.review(cpu_ns) || !is_of_use || fast_ns == 0) {
    cpu.perf.end_boost();
  } else if (!cpu.perf.is_boosted()) {
    sandbox::look_for_new_filters();
    cpu.perf.boost(thread.info.tid, cpu.clock_signal, fast_ns);
  }
  cpu.account.set_period(cpu.perf.is_boosted() ? cpu.period_ns * fast_ns / (cpu.period_ns + fast_ns) : cpu.period_ns);
}

}  // namespace profrt::cpu
