#include "runtime/sampler/sampler.h"

#include <utility>

#include "runtime/modules/sandbox.h"
#include "runtime/os/proc.h"
#include "runtime/os/time.h"

namespace profrt::sampler {
namespace {

using format::Diagnostic;
using format::SampleFlag;
using format::Total;

/// Short enough to have passed by any tick.
constexpr std::uint64_t every_tick_ns = 1000;
constexpr std::uint64_t shortest_period_ns = 30'000;
constexpr std::uint64_t short_life_ns = 8'000'000;
constexpr std::uint8_t short_lives_that_make_churn = 4;
/// With no more threads than this, the part of a period that each leaves unsampled at its end adds up to little.
constexpr std::size_t crowd = 16;
/// A handler that seems to have taken longer may have been preempted.
constexpr std::uint64_t plausible_handler_ns = 30'000;

CpuReading read_cpu() noexcept {
  return {os::thread_cpu_ns(), os::read_clock(os::thread_clock(os::CpuClock::user_ticks)),
          os::read_clock(os::thread_clock(os::CpuClock::user_and_kernel_ticks))};
}

std::uint64_t random_below(std::uint64_t limit) noexcept {
  const std::uint64_t now = os::monotonic_ns();
  return format::hash_bytes(&now, sizeof now, arch::thread_pointer()) % limit;
}

/// Whether the profile may know the thread only by the name that it inherited, and its own is safe to ask for.
bool wants_last_name(const Thread& thread) noexcept {
  return thread.label.origin != 0 && thread.is_listed.load(std::memory_order_relaxed) && !modules::may_be_sandboxed;
}

}  // namespace

int Sampler::signal_for(const Thread& thread) const noexcept {
  if (!recorder.is_on() || recorder.settings().mode == format::Mode::heap) return 0;
  const int signal = router.sampling_signal();
  return (thread.mask.parked & os::set_of(signal)) != 0 ? 0 : signal;
}

std::uint64_t Sampler::tick_interval_ns(const Thread& thread) const noexcept {
  return std::max(thread.period_ns, recorder.tick_ns());
}

void Sampler::update_clocks(Thread& thread, os::SignalSet& mask) noexcept {
  if (is_up_to_date(thread)) return;
  stop_clocks(thread);
  const int signal = signal_for(thread);
  if (signal == 0) return;
  mask = router.hide(thread.mask, router.hosts_mask(thread.mask, mask));

  if (thread.recording != recorder.number()) {
    thread.recording = recorder.number();
    // A period that is no round number, and differs from run to run, drifts across any periodic work.
    const std::uint64_t nominal_ns = os::ns_per_second / recorder.settings().hz;
    thread.period_ns = nominal_ns * 955 / 1000 + random_below(nominal_ns / 40);
    thread.last_tick_ns = thread.idle_signals_ns = 0;
    thread.ledger.open(read_cpu(), thread.period_ns, tick_interval_ns(thread));
    thread.label.read_name();
  }
  start_clocks(thread, signal);
}

/// A perf clock costs tens of microseconds to set up, and its first period is like the rest, so it would miss a short
/// thread altogether. Where threads keep ending young, it waits for the first tick, which comes at a random point in
/// their lives. Otherwise it starts at once, since a thread that sleeps in step with the tick sees none. A forked
/// child, or one of a crowd of threads, may well be short too, and gets one with a random period first.
void Sampler::start_clocks(Thread& thread, int signal) noexcept {
  thread.clock_signal = signal;
  thread.has_fair_phase = false;
  const bool is_slow = thread.period_ns > recorder.tick_ns();
  const std::uint64_t random_ns = 1 + random_below(thread.period_ns);
  const bool has_ticks =
      permissions.allows_ticks() && thread.ticks.start(thread.label.tid, signal, this, is_slow ? random_ns : 1,
                                                       is_slow ? thread.period_ns : every_tick_ns);

  const bool wants_perf =
      signal != signals::queued_signal && (!has_ticks || recorder.settings().clock != ClockChoice::posix);
  const bool is_churn =
      has_ticks && short_lives_of(thread.label.origin).load(std::memory_order_relaxed) >= short_lives_that_make_churn;
  const bool is_child = thread.label.origin == 0 && recorder.is_forked();
  thread.wants_perf_at_next_signal = wants_perf && is_churn && thread.label.origin != 0;
  if (wants_perf && !thread.wants_perf_at_next_signal) {
    const bool is_in_crowd = thread.label.origin != 0 && threads.count() > crowd;
    const bool starts_at_random = is_child || is_in_crowd;
    start_perf(thread, starts_at_random ? std::max(random_ns, shortest_period_ns) : thread.period_ns);
    thread.wants_perf_at_next_signal = starts_at_random && thread.perf.is_running();
    thread.has_fair_phase = is_in_crowd && thread.perf.is_running();
  }
  if (!has_ticks) recorder.notice(thread.perf.is_running() ? Diagnostic::timer_refused : Diagnostic::no_clock);
}

void Sampler::start_perf(Thread& thread, std::uint64_t period_ns) noexcept {
  thread.wants_perf_at_next_signal = false;
  thread.perf.stop();
  if (permissions.allows_perf() && thread.perf.start(thread.clock_signal, period_ns)) {
    if (thread.period_ns > recorder.tick_ns()) thread.ticks.set_interval(every_tick_ns);
  } else if (thread.ticks.is_running()) {
    recorder.notice(Diagnostic::perf_refused, recorder.settings().clock != ClockChoice::perf);
  }
}

void Sampler::stop_clocks(Thread& thread) noexcept {
  thread.perf.stop();
  thread.ticks.stop();
  thread.clock_signal = 0;
}

void Sampler::silence_clocks(Thread& thread) noexcept {
  const int signal = thread.clock_signal;
  stop_clocks(thread);
  for (siginfo_t info; signal != 0 && os::take_pending(os::set_of(signal), &info);) {
    if (!is_tick(info) && !thread.perf.sent(info)) return signals::Router::resend(signal, info);
  }
}

void Sampler::settle(Thread& thread) noexcept {
  account_for_rest(thread);
  const Recorder::Use use(recorder, false);
  if (!use) return;
  threads.visit_running([&](const Thread& each) {
    if (!wants_last_name(each)) return;
    if (&each == &thread) {
      thread.label.read_name();
      recorder.log_thread_name(thread.label);
    } else if (const std::optional<ThreadName> name = os::thread_name(each.label.tid)) {
      recorder.log_thread_name({.number = each.label.number, .name = *name});
    }
  });
}

void Sampler::account_for_rest(Thread& thread) noexcept {
  const Recorder::Use use(recorder, false);
  if (!use || thread.recording != recorder.number()) return;
  const std::uint64_t rest_ns = thread.ledger.close(os::thread_cpu_ns());
  if (is_paused.load(std::memory_order_relaxed)) {
    recorder.file().add(Total::paused_ns, rest_ns);
  } else if (rest_ns > 0 && !thread.has_fair_phase) {
    // Any more than this was spent with the signal blocked, and the report shows it as unsampled.
    recorder.log_remainder(thread.label.origin, std::min(rest_ns, 2 * tick_interval_ns(thread)));
  }
  recorder.checkpoint(os::monotonic_ns(), false);
}

void Sampler::retire(Thread& thread) noexcept {
  // A late sample would be delivered on the host's alternate stack, which may be too small for it.
  silence_clocks(thread);
  std::atomic<std::uint8_t>& count = short_lives_of(thread.label.origin);
  const int in_a_row = os::thread_cpu_ns() < short_life_ns ? count.load(std::memory_order_relaxed) + 1 : 0;
  count.store(static_cast<std::uint8_t>(std::min<int>(in_a_row, short_lives_that_make_churn)),
              std::memory_order_relaxed);
  account_for_rest(thread);
  if (const Recorder::Use use{recorder, false}; use && wants_last_name(thread)) {
    thread.label.read_name();
    recorder.log_thread_name(thread.label);
  }
}

void Sampler::after_fork(Thread* thread) noexcept {
  router.after_fork();
  recorder.after_fork();
  threads.keep_only(thread);
  if (thread == nullptr) return;
  thread->perf = {};
  thread->ticks = {};
  thread->clock_signal = 0;
  thread->label.tid = os::thread_id();
  thread->label.origin = 0;
  thread->label.inherited_name = {};
  thread->preempted_ns = 0;
  thread->budget = {};
}

void Sampler::take_sample(Thread& thread, const siginfo_t& info, const mcontext_t& interrupted) noexcept {
  if (thread.recording != recorder.number()) return;
  const std::uint64_t now_ns = os::monotonic_ns();
  const bool is_perf = !is_tick(info);
  const std::optional<std::uint64_t> estimate =
      is_perf ? thread.ledger.estimate_cpu(now_ns - thread.last_tick_ns) : std::nullopt;
  const CpuReading cpu = is_perf ? CpuReading{estimate ? *estimate : os::thread_cpu_ns()} : read_cpu();
  if (!is_perf) thread.last_tick_ns = thread.budget.is_strained() ? 0 : now_ns;
  const Charge charge =
      is_perf ? thread.ledger.on_perf(cpu.exact) : thread.ledger.on_tick(cpu, thread.perf.is_running());
  if (!is_perf || !thread.ticks.is_running()) thread.label.read_name();
  const bool is_time_for_perf =
      thread.wants_perf_at_next_signal && thread.clock_signal != 0 && is_perf == thread.perf.is_running();
  if (is_time_for_perf) thread.perf.stop();
  if (charge.stack_ns != 0 || charge.unsampled_ns != 0) {
    record(thread, charge, is_perf, interrupted, now_ns, cpu.exact);
  } else {
    thread.idle_signals_ns += std::min(os::monotonic_ns() - now_ns, plausible_handler_ns);
  }
  if (is_time_for_perf) start_perf(thread, thread.period_ns);
}

void Sampler::record(Thread& thread, const Charge& charge, bool is_perf, const mcontext_t& interrupted,
                     std::uint64_t now_ns, std::uint64_t cpu_ns) noexcept {
  const Recorder::Use use(recorder);
  if (!use) return;
  log::ProfileFile& file = recorder.file();
  recorder.checkpoint(now_ns, false);
  file.set_bits(Total::flags, is_perf || thread.perf.is_running() ? format::used_perf_clock : format::used_posix_clock);
  if (is_paused.load(std::memory_order_relaxed))
    return file.add(Total::paused_ns, charge.stack_ns + charge.unsampled_ns);
  if (file.trouble() == Diagnostic::size_cap_reached) return recorder.drop_sample();

  // The name that it had at its start is its parent's.
  if (is_perf && !thread.samples.can_repeat(recorder)) thread.label.read_name();
  thread.is_listed.store(true, std::memory_order_relaxed);
  SampleFields fields{0, now_ns, charge.stack_ns, thread.regions.current.load(std::memory_order_relaxed)};
  if (charge.unsampled_ns != 0)
    return thread.samples.write(sources(), thread.label, {SampleFlag::unsampled, now_ns, charge.unsampled_ns, 0});
  if (charge.is_first) {
    recorder.log_remainder(thread.label.origin, charge.stack_ns);
    fields.flags = SampleFlag::first_of_thread;
    fields.weight_ns = tick_interval_ns(thread);
  }

  const auto sp = static_cast<std::uintptr_t>(interrupted.gregs[REG_RSP]);
  if (thread.budget.allows_walk(cpu_ns, sp) || !thread.samples.can_repeat(recorder)) {
    thread.samples.stack().take(sources(), *thread.context, interrupted);
  } else {
    fields.flags |= SampleFlag::repeated;
  }
  thread.samples.write(sources(), thread.label, fields);
  if (thread.preempted_ns.load(std::memory_order_relaxed) != 0 && thread.samples.can_repeat(recorder)) {
    thread.samples.write(
        sources(), thread.label,
        {SampleFlag::repeated | SampleFlag::waiting, now_ns, thread.preempted_ns.exchange(0), fields.region});
  }

  std::uint64_t cost_ns = os::monotonic_ns() - now_ns;
  if (cost_ns > plausible_handler_ns) {
    // If `cpu_ns` was an estimate it is a little high, so the cost comes out low. The next walk is measured exactly.
    cost_ns = std::min(cost_ns, std::max(os::thread_cpu_ns(), cpu_ns + plausible_handler_ns) - cpu_ns);
    thread.last_tick_ns = 0;
  }
  const std::uint64_t describing_ns = thread.samples.take_describing_ns();
  thread.ledger.leave_out(describing_ns);
  if ((fields.flags & SampleFlag::repeated) == 0)
    thread.budget.spend(cpu_ns + describing_ns, sp, cost_ns - std::min(cost_ns, describing_ns));
  file.add(Total::overhead_ns, cost_ns + std::exchange(thread.idle_signals_ns, 0));
}

}  // namespace profrt::sampler
