#include "runtime/wall/watcher.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/prctl.h>

#include <utility>

#include "runtime/os/proc.h"
#include "runtime/os/time.h"
#include "runtime/wall/sleeper.h"

namespace profrt::wall {
namespace {

using format::SampleFlag;

/// How much of a wait may be missing from the file if the process is killed.
constexpr std::uint64_t longest_unwritten_ns = 100'000'000;
constexpr std::uint64_t shortest_period_ns = 250'000;
/// The watcher sleeps at least this many times as long as it works.
constexpr std::uint64_t rest_per_work = 10;

/// Reading /proc then never takes a descriptor that the host expects to get, and the watcher keeps none of its files
/// open.
bool leave_hosts_descriptors() noexcept {
  constexpr long close_range = 436;
  constexpr unsigned and_unshare = 2;
  if (os::syscall(close_range, 0, ~0U, and_unshare) == 0) return true;
  if (os::syscall(SYS_unshare, CLONE_FILES) != 0) return false;
  base::Text<64> folder;
  os::for_each_number_in((folder << "/proc/self/task/" << os::thread_id() << "/fd").c_str(),
                         [](std::uint32_t descriptor, int own) {
                           if (static_cast<int>(descriptor) != own) os::syscall(SYS_close, descriptor);
                         });
  return true;
}

}  // namespace

/// What the watcher keeps for one thread.
struct Watcher::Watch {
  std::uint32_t recording = 0;
  std::uint64_t seen_ns = 0;
  std::uint64_t cpu_ns = 0;
  /// Time in which it was found ready, less the CPU time that it got. Noise can make it negative.
  std::int64_t preempted_ns = 0;

  bool is_in_known_wait = false;
  sampler::SampleFields unwritten;
  std::uint64_t written_ns = 0;  ///< Of the wait under way.
  sampler::ThreadLabel label;
  sampler::ThreadContext context;
  profrt_fiber fiber{};
  sampler::SampleStream samples;

  void write(sampler::Sampler& sampler) noexcept {
    if (unwritten.weight_ns == 0) return;
    if (const sampler::Recorder::Use use{sampler.recorder}; use && recording == sampler.recorder.number()) {
      samples.write(sampler.sources(), label, unwritten);
    }
    written_ns += std::exchange(unwritten.weight_ns, 0);
    if ((unwritten.flags & SampleFlag::unsampled) == 0) unwritten.flags |= SampleFlag::repeated;
    if (!samples.can_repeat(sampler.recorder)) is_in_known_wait = false;
  }
};

Watcher::NoWalks::NoWalks(Watcher& watcher) noexcept : watcher_(watcher) {
  ++watcher.objections_;
  constexpr timespec pause = {0, 20'000};
  while (watcher.is_walking_.load()) os::syscall(SYS_nanosleep, &pause, nullptr);
}

/// False if the thread stirred, so that the stack may be torn.
bool Watcher::walk(sampler::Sampler& sampler, const sampler::Thread& thread, Watch& watch,
                   const mcontext_t& registers) noexcept {
  if (!watch.context.bounds.has_top()) watch.context.bounds.set_top(thread.context->bounds.known().high);
  watch.context.frames = thread.context->frames;
  const auto fiber = reinterpret_cast<std::uintptr_t>(thread.context->fiber);
  watch.context.fiber =
      fiber != 0 && os::copy_by_kernel(&watch.fiber, fiber, sizeof watch.fiber) ? &watch.fiber : nullptr;
  watch.unwritten.region = thread.regions.current.load(std::memory_order_relaxed);
  const auto is_still = [&] {
    return os::read_clock(os::thread_clock(os::CpuClock::exact, thread.label.tid)) == watch.cpu_ns;
  };
  if (!is_still()) return false;
  watch.samples.stack().take(sampler.sources(), watch.context, registers, true);
  if (is_still()) return true;
  watch.samples.forget();
  return false;
}

void Watcher::look_at(sampler::Sampler& sampler, sampler::Thread& thread, std::uint64_t period_ns) noexcept {
  Watch& watch = *thread.extras.get<Watch>();
  const std::uint64_t now_ns = os::monotonic_ns();
  const std::uint64_t cpu_ns = os::read_clock(os::thread_clock(os::CpuClock::exact, thread.label.tid));
  if (std::exchange(watch.recording, sampler.recorder.number()) != sampler.recorder.number()) {
    watch.seen_ns = std::max(now_ns - period_ns, sampler.recorder.started_ns());
    watch.cpu_ns = cpu_ns - std::min(cpu_ns, now_ns - watch.seen_ns);
    watch.is_in_known_wait = false;
    watch.unwritten = {};
  }
  std::uint64_t elapsed_ns = now_ns - std::exchange(watch.seen_ns, now_ns);
  const std::uint64_t ran_ns = cpu_ns - std::exchange(watch.cpu_ns, cpu_ns);
  const bool is_paused = sampler.is_paused.load(std::memory_order_relaxed);
  if (ran_ns != 0 || is_paused) {
    watch.write(sampler);
    watch.is_in_known_wait = false;
  }
  if (is_paused || cpu_ns == 0) return;

  if (watch.is_in_known_wait) {
    watch.unwritten.time_ns = now_ns;
    watch.unwritten.weight_ns += elapsed_ns;
    if (watch.unwritten.weight_ns >= std::min(longest_unwritten_ns, watch.written_ns / 32)) watch.write(sampler);
    return;
  }

  mcontext_t registers;
  const ThreadState state = read_state(thread.label.tid, registers);
  // Each look stands for its whole interval, which is fair to waits and bursts shorter than one. If the watcher itself
  // was held up, measuring is better.
  const bool measures = state == ThreadState::unreadable || elapsed_ns > 4 * period_ns;
  if (measures) elapsed_ns -= std::min(elapsed_ns, ran_ns);
  watch.preempted_ns +=
      static_cast<std::int64_t>((state == ThreadState::ready ? elapsed_ns : 0) - (measures ? 0 : ran_ns));
  watch.preempted_ns = std::max(watch.preempted_ns, -16 * static_cast<std::int64_t>(period_ns));
  if (watch.preempted_ns > 2 * static_cast<std::int64_t>(period_ns))
    thread.preempted_ns += std::exchange(watch.preempted_ns, 0);
  if (state == ThreadState::ready) return;
  if (state == ThreadState::unreadable) sampler.recorder.notice(format::Diagnostic::waits_unreadable, true);

  // Writing looks at the stack's libraries too.
  is_walking_.store(true);
  watch.label = {thread.label.number, thread.label.tid, thread.label.origin,
                 os::thread_name(thread.label.tid).value_or(thread.label.name), thread.label.inherited_name};
  thread.is_listed.store(true, std::memory_order_relaxed);
  watch.is_in_known_wait =
      state == ThreadState::asleep && objections_.load() == 0 && walk(sampler, thread, watch, registers);
  watch.unwritten = {
      static_cast<std::uint8_t>(SampleFlag::waiting | (watch.is_in_known_wait ? 0 : SampleFlag::unsampled)), now_ns,
      std::max<std::uint64_t>(elapsed_ns, 1), watch.unwritten.region};
  watch.written_ns = 0;
  watch.write(sampler);
  is_walking_.store(false);
}

void Watcher::run(sampler::Sampler& sampler) noexcept {
  os::syscall(SYS_prctl, PR_SET_NAME, "profrt");
  // Slack would let the kernel wake us together with the host's timers, just as its waits end.
  os::syscall(SYS_prctl, PR_SET_TIMERSLACK, 1);
  // setuid in a host with threads needs each to take this signal.
  os::change_mask(SIG_UNBLOCK, os::set_of(33));
  if (!leave_hosts_descriptors()) return sampler.recorder.notice(format::Diagnostic::waits_unreadable);

  const std::uint64_t usual_period_ns =
      std::max(os::ns_per_second / sampler.recorder.settings().hz, shortest_period_ns);
  std::uint64_t period_ns = usual_period_ns;
  std::uint64_t own_cpu_ns = 0;
  for (std::uint64_t round = 0; sampler.recorder.is_on(); ++round) {
    const timespec pause =
        os::to_timespec(period_ns / 2 + format::hash_bytes(&round, sizeof round, own_cpu_ns) % period_ns);
    os::syscall(SYS_futex, &should_stop_, FUTEX_WAIT_PRIVATE, 0, &pause);
    if (should_stop_.load() != 0) break;
    sampler.threads.visit_running([&](sampler::Thread& thread) { look_at(sampler, thread, period_ns); });

    const std::uint64_t before_ns = std::exchange(own_cpu_ns, os::thread_cpu_ns());
    period_ns = std::max(usual_period_ns, (7 * period_ns + rest_per_work * (own_cpu_ns - before_ns)) / 8);
    if (const sampler::Recorder::Use use{sampler.recorder, false}) {
      sampler.recorder.file().raise(format::Total::own_thread_cpu_ns, own_cpu_ns);
      sampler.recorder.checkpoint(os::monotonic_ns(), false);
    }
  }
  flush(sampler);
}

void Watcher::flush(sampler::Sampler& sampler, const sampler::Thread* only) noexcept {
  sampler.threads.visit_running([&](sampler::Thread& thread) { thread.extras.get<Watch>()->write(sampler); }, only);
}

void Watcher::ask_to_stop() noexcept {
  should_stop_ = 1;
  os::syscall(SYS_futex, &should_stop_, FUTEX_WAKE_PRIVATE, 1);
}

void Watcher::after_fork() noexcept {
  objections_ = 0;
  is_walking_ = false;
}

}  // namespace profrt::wall
