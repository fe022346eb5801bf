#include "runtime/engines/cpu/cpu_engine.h"

#include <utility>

#include "runtime/engines/cpu/cpu_samples.h"
#include "runtime/libc/process.h"
#include "runtime/os/proc.h"
#include "runtime/os/time.h"
#include "runtime/sandbox/probe.h"
#include "runtime/threads/thread_local.h"

namespace profrt::cpu {
namespace {

using format::Diagnostic;
using recording::ClockChoice;
using recording::Recording;
using threads::Thread;

/// Short enough to have passed by any tick.
constexpr std::uint64_t every_tick_ns = 1000;
constexpr std::uint64_t shortest_period_ns = 30'000;
/// More in a row than a pipeline or a daemon's start takes.
constexpr std::uint32_t many_forks = 8;
/// With no more threads than this, the part of a period that each leaves unsampled at its end adds up to little.
constexpr std::size_t few_threads = 16;
/// A perf clock takes a mapping and a locked page, which the host may need. Past so many threads, only one that is seen
/// to run gets one.
constexpr std::size_t many_threads = 1024;
constexpr std::uint32_t most_perf_clocks = 4096;

/// As many pages as take the memory of `count` of the smallest.
std::size_t by_page_size(std::size_t count) noexcept {
  return arch::has_large_pages ? count / (os::page_size() >> 12) : count;
}

std::uint64_t cpu_ns_of(const Thread& thread) noexcept {
  return os::read_clock(os::thread_clock(os::CpuClock::exact, thread.info.tid));
}

std::uint64_t random_below(std::uint64_t limit) noexcept {
  const std::uint64_t now = os::monotonic_ns();
  return format::hash_bytes(&now, sizeof now, arch::stack_pointer()) % limit;
}

/// A sample would then stay pending, for the thread to find.
[[gnu::noinline]] bool really_blocks(std::uint32_t tid, int signal) noexcept {
  base::Text<64> path;
  bool blocks = true;
  os::File((path << "/proc/self/task/" << tid << "/status").c_str()).for_each_field('\n', [&](std::string_view line) {
    if (base::take_field(line, '\t') != "SigBlk:") return true;
    const os::SignalSet mask = base::parse_number(line, 16).value_or(0);
    // Only libc and we block libc's own signals, for a moment, as a thread starts.
    blocks = (mask & os::set_of(signal)) != 0 && (mask & libc::reserved_signals) == 0;
    return false;
  });
  return blocks;
}

}  // namespace

void CpuEngine::prepare(Recording& recording) noexcept { router_.claim_sampling_signal(recording.settings().signal); }

int CpuEngine::signal_for(const Thread& thread) const noexcept {
  const int signal = router_.sampling_signal();
  return signal == 0 || (thread.mask.deferred & os::set_of(signal)) != 0 ? 0 : signal;
}

void CpuEngine::attach(Recording& recording, Thread& thread, bool is_caller) noexcept {
  CpuThread& cpu = thread.emplace<CpuThread>();
  // A period that is no round number, and differs from run to run, drifts across any periodic work.
  const std::uint64_t nominal_ns = os::ns_per_second / recording.settings().hz;
  cpu.period_ns = nominal_ns * 955 / 1000 + random_below(nominal_ns / 40);
  cpu.tick_interval_ns = std::max(cpu.period_ns, recording.tick_ns());
  const CpuReading now = read_cpu(is_caller ? 0 : thread.info.tid);
  cpu.account.open(now, cpu.period_ns, cpu.tick_interval_ns);
  cpu.boost.open(now.exact, recording.tick_ns());
  if (is_caller) return thread.info.read_name();

  // Its clocks stand still while it sleeps, so arming them cannot disturb it.
  cpu.is_armed_from_outside = true;
  const int signal = router_.sampling_signal();
  if (signal == 0) return;
  const bool is_bound = !thread.signal_stack.own().empty();
  if (is_bound && !really_blocks(thread.info.tid, signal)) return start_clocks(recording, thread, signal);
  const int first_signal = router_.unblockable_signal();
  if (first_signal != 0 && cpu.ticks.start(thread.info.tid, first_signal, this, every_tick_ns, every_tick_ns)) {
    cpu.clock_signal = first_signal;
  } else if (!really_blocks(thread.info.tid, signal)) {
    start_clocks(recording, thread, signal);
  }
}

void CpuEngine::resume(Recording& recording, Thread& thread, os::SignalSet& mask) noexcept {
  if (is_up_to_date(thread)) return;
  CpuThread& cpu = thread.get<CpuThread>();
  cpu.is_armed_from_outside = false;
  const int signal = signal_for(thread);
  if (signal != 0) mask = router_.hide(thread.mask, router_.hosts_mask(thread.mask, mask));
  if (signal == cpu.clock_signal) return;
  // A last sample by the old signal would stay pending, for the host to find.
  const bool is_now_blocked = cpu.clock_signal != 0 && (mask & os::set_of(cpu.clock_signal)) != 0;
  is_now_blocked ? silence_clocks(cpu) : stop_clocks(cpu);
  if (signal != 0) start_clocks(recording, thread, signal);
}

/// A perf clock costs tens of microseconds to set up, and its first period is like the rest, so it would miss a short
/// thread altogether. Where threads keep ending young, it waits for the first tick, which comes at a random point in
/// their lives. Otherwise it starts at once, since a thread that sleeps in step with the tick sees none. A forked
/// child, or one of many threads, may well be short too, and gets one with a random period first.
void CpuEngine::start_clocks(Recording& recording, Thread& thread, int signal) noexcept {
  CpuThread& cpu = thread.get<CpuThread>();
  const std::uint32_t thread_class = thread.info.thread_class;
  sandbox::look_for_new_filters();
  cpu.clock_signal = signal;
  cpu.has_fair_phase = false;
  const bool is_slow = cpu.period_ns > recording.tick_ns();
  const std::uint64_t random_ns = 1 + random_below(cpu.period_ns);
  // The wait for a tick adds up to a whole one at random. Were the expiry random within a tick too, a short thread
  // would have to be lucky twice, and would hardly ever be sampled.
  const std::uint64_t whole_ticks_ns = is_slow ? random_ns - random_ns % recording.tick_ns() : 0;
  const bool has_ticks = cpu.ticks.start(thread.info.tid, signal, this, whole_ticks_ns + every_tick_ns,
                                         is_slow ? cpu.period_ns : every_tick_ns);

  const ClockChoice choice = has_ticks ? recording.settings().clock : ClockChoice::perf;
  const bool may_use_perf =
      (signal != signals::queued_signal || signals::Router::survives_queue_overflow()) && choice != ClockChoice::posix;
  const bool is_child = thread_class == 0 && recording.is_forked();
  // A rare child misses little, and would wait for the kernel to set up its first perf clock in a while.
  const bool is_frequent_child = is_child && quick_forks_ >= many_forks;
  const bool wants_perf = may_use_perf && (choice != ClockChoice::mostly_posix || is_frequent_child);
  const bool is_short_lived = thread_class != 0 && threads_of(thread_class).keep_ending_young();
  cpu.wants_perf_at_next_signal =
      wants_perf && has_ticks && (is_short_lived || thread.index >= by_page_size(many_threads));
  if (wants_perf && !cpu.wants_perf_at_next_signal) {
    const bool is_one_of_many = thread_class != 0 && thread.index >= few_threads;
    const bool starts_at_random = is_one_of_many || is_child;
    start_perf(recording, thread, starts_at_random ? std::max(random_ns, shortest_period_ns) : cpu.period_ns);
    cpu.wants_perf_at_next_signal = starts_at_random && cpu.perf.is_running();
    cpu.has_fair_phase = is_one_of_many && cpu.perf.is_running();
    if (is_child && is_slow && cpu.perf.is_running()) {
      cpu.first_due_ns = cpu_ns_of(thread) + random_ns;
      cpu.first_late_ns = cpu.first_due_ns + random_ns / 4 * 3;
    }
  } else if (may_use_perf && is_short_lived) {
    const std::uint64_t due_ns = std::max(random_below(cpu.tick_interval_ns), shortest_period_ns);
    if (threads_of(thread_class).want_stand_in(due_ns, cpu.tick_interval_ns)) {
      start_perf(recording, thread, due_ns);
      if (cpu.perf.is_running()) cpu.stand_in_due_ns = cpu_ns_of(thread) + due_ns;
    }
  }
  if (!has_ticks && os::is_alive(thread.info.tid))
    recording.report(cpu.perf.is_running() ? Diagnostic::timer_refused : Diagnostic::no_clock);
}

void CpuEngine::start_perf(Recording& recording, Thread& thread, std::uint64_t period_ns) noexcept {
  CpuThread& cpu = thread.get<CpuThread>();
  cpu.wants_perf_at_next_signal = false;
  stop_perf(cpu);
  if (perf_clocks_ >= by_page_size(most_perf_clocks) && cpu.ticks.is_running()) return;
  if (cpu.perf.start(thread.info.tid, cpu.clock_signal, period_ns)) {
    ++perf_clocks_;
    if (cpu.period_ns > recording.tick_ns()) cpu.ticks.set_interval(every_tick_ns);
  } else if (const ClockChoice choice = recording.settings().clock;
             choice != ClockChoice::mostly_posix && cpu.ticks.is_running() && os::is_alive(thread.info.tid)) {
    recording.report(Diagnostic::perf_refused, choice != ClockChoice::perf);
  }
}

void CpuEngine::stop_perf(CpuThread& cpu) noexcept {
  if (cpu.perf.is_running()) --perf_clocks_;
  cpu.perf.stop();
  cpu.stand_in_due_ns = cpu.first_due_ns = 0;
  cpu.account.set_period(cpu.period_ns);
}

/// Leaves a thread that has outlived its need for a perf clock to the ticks, where those are preferred.
[[gnu::noinline]] void CpuEngine::retire_perf(Recording& recording, CpuThread& cpu) noexcept {
  if (!cpu.ticks.is_running()) return;
  stop_perf(cpu);
  if (cpu.period_ns > recording.tick_ns()) cpu.ticks.set_interval(cpu.period_ns);
}

void CpuEngine::stop_clocks(CpuThread& cpu) noexcept {
  stop_perf(cpu);
  cpu.ticks.stop();
  cpu.clock_signal = 0;
}

void CpuEngine::silence_clocks(CpuThread& cpu) noexcept {
  const int signal = cpu.clock_signal;
  stop_clocks(cpu);
  for (siginfo_t info; signal != 0 && os::take_pending(os::set_of(signal), &info);) {
    if (!is_tick(info) && !cpu.perf.sent(info)) return (void)signals::resend(signal, info);
  }
}

bool CpuEngine::send_reminder(Thread& thread) noexcept {
  TickClock& reminder = thread.get<CpuThread>().reminder;
  reminder.stop();
  const int signal = router_.unblockable_signal();
  return signal != 0 && reminder.start(thread.info.tid, signal, this, every_tick_ns, 0);
}

void CpuEngine::before_fork() noexcept {
  const std::uint64_t now_ns = os::monotonic_ns();
  const bool is_quick = now_ns < last_fork_ns_.exchange(now_ns) + os::ns_per_second;
  quick_forks_ = is_quick ? std::min(quick_forks_ + 1, many_forks) : 0;
}

void CpuEngine::flush(Recording& recording, Thread* caller) noexcept {
  // A busy machine can run a child between ticks only. One that should have had a sample by now makes its file without,
  // so that its time shows as unsampled. Shorter ones are made up for by the weight of their siblings' samples.
  const std::uint64_t interval_ns = std::max(recording.tick_ns(), os::ns_per_second / recording.settings().hz);
  if (recording.is_forked() && !recording.is_paused() && os::process_cpu_ns() > interval_ns) (void)recording.chunk();
  if (caller == nullptr) return;
  const std::uint64_t cpu_ns = os::thread_cpu_ns();
  if (CpuThread& cpu = caller->get<CpuThread>(); cpu.first_due_ns != 0 && cpu_ns > cpu.first_due_ns) {
    cpu.first_due_ns = 0;
    record_missed_period(recording, *caller, cpu.account.on_perf(cpu_ns).stack_ns);
  }
  record_remainder(recording, *caller, cpu_ns);
}

void CpuEngine::detach(Recording& recording, Thread& thread, Occasion occasion) noexcept {
  CpuThread& cpu = thread.get<CpuThread>();
  const std::uint64_t stand_in_due_ns = cpu.stand_in_due_ns;
  cpu.reminder.stop();
  // A late sample could be delivered on the host's alternate stack, which may be too small for it.
  occasion == Occasion::other_stops ? stop_clocks(cpu) : silence_clocks(cpu);
  const std::uint64_t cpu_ns = cpu_ns_of(thread);
  if (occasion == Occasion::thread_ends) {
    threads_of(thread.info.thread_class).note_end(cpu_ns, cpu.has_had_tick);
    if (stand_in_due_ns != 0 && cpu_ns > stand_in_due_ns + delivery_ns) record_missed_first(recording, thread);
  }
  record_remainder(recording, thread, cpu_ns);
  cpu.~CpuThread();
}

}  // namespace profrt::cpu
