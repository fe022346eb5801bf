#include "runtime/engines/wall/wall_clock_sampler.h"

#include <linux/futex.h>
#include <linux/prctl.h>
#include <sched.h>

#include <utility>

#include "runtime/engines/wall/task_state.h"
#include "runtime/libc/functions.h"
#include "runtime/libc/process.h"
#include "runtime/os/proc.h"
#include "runtime/os/time.h"
#include "runtime/recording/sample_stream.h"
#include "runtime/sandbox/needs.h"
#include "runtime/threads/thread_local.h"

namespace profrt::wall {
namespace {

using format::SampleFlag;
using recording::Chunk;
using recording::Recording;
using threads::Thread;

/// How much of a wait may be missing from the file if the process is killed.
constexpr std::uint64_t longest_unwritten_ns = 100'000'000;
constexpr std::uint64_t shortest_period_ns = 250'000;
/// The sampler sleeps at least this many times as long as it works.
constexpr std::uint64_t rest_per_work = 10;

/// Reading /proc then never takes a descriptor that the host expects to get, and the sampler keeps none of its files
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

std::uint64_t cpu_ns_of(const Thread& thread) noexcept {
  return os::read_clock(os::thread_clock(os::CpuClock::exact, thread.info.tid));
}

/// Changed under the lock of the thread's entry.
struct WallThread {
  static constexpr format::Mode mode = format::Mode::wall;
  WallThread() noexcept {}  // NOLINT(modernize-use-equals-default): that would let the large buffers be zeroed.

  /// The wait under way. Its stack and ids are in one chunk, so in the next it begins again.
  struct Wait {
    bool has_stack = false;
    recording::SampleFields unwritten;
    std::uint64_t written_ns = 0;
  };

  std::uint64_t seen_ns = 0;
  std::uint64_t cpu_ns = 0;
  /// Time in which it was found ready, less the CPU time that it got. Noise can make it negative.
  std::int64_t run_queue_ns = 0;
  recording::ChunkLocal<Wait> wait;
  threads::ThreadInfo info;
  stack::ThreadStacks stacks;
  profrt_fiber fiber{};
  recording::SampleStream samples;

  void write(Recording& recording) noexcept {
    Chunk* const chunk = recording.existing_chunk();
    if (chunk == nullptr) return;
    Wait& current = wait.in(*chunk);
    if (current.unwritten.weight_ns == 0) return;
    samples.write(recording, *chunk, info, current.unwritten);
    current.written_ns += std::exchange(current.unwritten.weight_ns, 0);
    if ((current.unwritten.flags & SampleFlag::unsampled) == 0) current.unwritten.flags |= SampleFlag::repeated;
    if (!samples.can_repeat(*chunk)) current.has_stack = false;
  }

  /// Nothing if the thread stirred, so that its stack or its context may be torn.
  std::optional<recording::TagIds> walk(Recording& recording, Chunk& chunk, const Thread& thread,
                                        const mcontext_t& registers) noexcept {
    context::Tags tags;
    if (const threads::ThreadLocal* const local = thread.local.load()) {
      if (!stacks.bounds.has_top()) stacks.bounds.set_top(local->stacks.bounds.known().high);
      stacks.frames = local->stacks.frames;
      const auto address = reinterpret_cast<std::uintptr_t>(local->stacks.fiber);
      stacks.fiber = address != 0 && os::copy_by_kernel(&fiber, address, sizeof fiber) ? &fiber : nullptr;
      tags = local->tags();
    }
    if (!stacks.bounds.has_top() && thread.info.tid == os::process_id() && recording.code().initial_sp != 0)
      stacks.bounds.set_top(recording.code().initial_sp + sizeof(std::uintptr_t));
    if (cpu_ns_of(thread) != cpu_ns) return std::nullopt;
    const std::optional<recording::TagIds> ids = chunk.names.log(tags);
    samples.take_stack(recording, chunk, stacks, registers, true);
    if (ids && cpu_ns_of(thread) == cpu_ns) return ids;
    samples.forget(chunk);
    return std::nullopt;
  }
};

}  // namespace

WallClockSampler::NoWalks::NoWalks(WallClockSampler& sampler) noexcept : sampler_(sampler) {
  ++sampler.objections_;
  for (os::Backoff backoff; sampler.is_walking_.load();) backoff.sleep();
}

void WallClockSampler::attach(Recording&, Thread& thread, bool) noexcept { thread.emplace<WallThread>(); }

void WallClockSampler::start(Recording& recording, bool may_call_libc) noexcept {
  if (has_given_up_) return;
  if (!may_call_libc) return recording.report(format::Diagnostic::waits_unreadable, true);
  if (!sandbox::can(sandbox::Need::new_thread | sandbox::Need::own_thread))
    return recording.report(format::Diagnostic::sandboxed);
  inherited_filters_ = sandbox::filters_of_this_thread();
  should_stop_ = 0;
  const auto routine = [](void* self) noexcept -> void* {
    threads::this_thread.has_ended = true;
    static_cast<WallClockSampler*>(self)->run();
    return nullptr;
  };
  // The thread inherits our mask, so none of the host's signals go to it.
  is_running_ = libc::pthread_create(&thread_, nullptr, routine, this) == 0;
  if (!is_running_) recording.report(format::Diagnostic::waits_unreadable);
}

bool WallClockSampler::end_own_threads() noexcept {
  if (!is_running_.exchange(false)) return false;
  has_given_up_ = true;
  should_stop_ = 1;
  os::syscall(SYS_futex, &should_stop_, FUTEX_WAKE_PRIVATE, 1);
  libc::pthread_join(thread_);
  return true;
}

void WallClockSampler::flush(Recording& recording, Thread*) noexcept {
  threads_.visit_attached([&](Thread& thread) { thread.get<WallThread>().write(recording); });
}

void WallClockSampler::detach(Recording& recording, Thread& thread, Occasion) noexcept {
  thread.get<WallThread>().write(recording);
  thread.get<WallThread>().~WallThread();
  thread.run_queue_ns = 0;
}

void WallClockSampler::after_fork() noexcept {
  objections_ = 0;
  is_running_ = is_walking_ = false;
}

/// With no registers, the time has no stack.
void WallClockSampler::begin_wait(Recording& recording, Thread& thread, const mcontext_t* registers,
                                  std::uint64_t weight_ns) noexcept {
  Chunk* const chunk = recording.chunk();
  if (chunk == nullptr) return;
  WallThread& wall = thread.get<WallThread>();
  // Writing looks at the stack's libraries too.
  is_walking_.store(true);
  wall.info = thread.info;
  wall.info.name = os::thread_name(thread.info.tid).value_or(thread.info.name);
  thread.is_listed.store(true, std::memory_order_relaxed);
  const bool may_walk = registers != nullptr && objections_.load() == 0;
  const std::optional<recording::TagIds> tags =
      may_walk ? wall.walk(recording, *chunk, thread, *registers) : std::nullopt;

  WallThread::Wait& wait = wall.wait.in(*chunk);
  const std::uint32_t flags = SampleFlag::waiting | (tags ? 0 : SampleFlag::unsampled);
  wait = {tags.has_value(),
          {flags, wall.seen_ns, std::max<std::uint64_t>(weight_ns, 1), tags.value_or(wait.unwritten.tags)},
          0};
  wall.write(recording);
  is_walking_.store(false);
}

void WallClockSampler::look_at(Recording& recording, Thread& thread, std::uint64_t period_ns,
                               std::uint64_t thinning) noexcept {
  WallThread& wall = thread.get<WallThread>();
  const std::uint64_t now_ns = os::monotonic_ns();
  const std::uint64_t cpu_ns = cpu_ns_of(thread);
  if (wall.seen_ns == 0) {
    wall.seen_ns = std::max(now_ns - std::min(now_ns, period_ns), recording.started_ns());
    wall.cpu_ns = cpu_ns - std::min(cpu_ns, now_ns - wall.seen_ns);
  }
  std::uint64_t elapsed_ns = now_ns - std::exchange(wall.seen_ns, now_ns);
  const std::uint64_t ran_ns = cpu_ns - std::exchange(wall.cpu_ns, cpu_ns);
  const Chunk* const chunk = recording.existing_chunk();
  WallThread::Wait* const wait = chunk != nullptr ? &wall.wait.in(*chunk) : nullptr;
  const bool is_paused = recording.is_paused();
  if (wait != nullptr && (ran_ns != 0 || is_paused)) {
    wall.write(recording);
    wait->has_stack = false;
  }
  if (is_paused || cpu_ns == 0) return;

  if (wait != nullptr && wait->has_stack) {
    wait->unwritten.time_ns = now_ns;
    wait->unwritten.weight_ns += elapsed_ns;
    if (wait->unwritten.weight_ns >= std::min(longest_unwritten_ns * thinning, wait->written_ns / 32))
      wall.write(recording);
    return;
  }

  mcontext_t registers;
  const ThreadState state = read_state(thread.info.tid, registers);
  // Each look stands for its whole interval, which is fair to waits and bursts shorter than one. If the sampler itself
  // was held up, measuring is better.
  const bool measures = state == ThreadState::unreadable || elapsed_ns > 4 * period_ns;
  if (measures) elapsed_ns -= std::min(elapsed_ns, ran_ns);
  wall.run_queue_ns +=
      static_cast<std::int64_t>((state == ThreadState::ready ? elapsed_ns : 0) - (measures ? 0 : ran_ns));
  wall.run_queue_ns = std::max(wall.run_queue_ns, -16 * static_cast<std::int64_t>(period_ns));
  if (wall.run_queue_ns > 2 * static_cast<std::int64_t>(period_ns))
    thread.run_queue_ns += std::exchange(wall.run_queue_ns, 0);
  if (state == ThreadState::ready) return;
  if (state == ThreadState::unreadable) recording.report(format::Diagnostic::waits_unreadable, true);
  begin_wait(recording, thread, state == ThreadState::asleep ? &registers : nullptr, elapsed_ns);
}

void WallClockSampler::run() noexcept {
  sandbox::inherit_filters(inherited_filters_);
  os::change_mask(SIG_BLOCK, os::set_of(SIGBUS));
  os::syscall(SYS_prctl, PR_SET_NAME, "profrt");
  // Slack would let the kernel wake us together with the host's timers, just as its waits end.
  os::syscall(SYS_prctl, PR_SET_TIMERSLACK, 1);
  // setuid in a host with threads needs each to take this signal.
  os::change_mask(SIG_UNBLOCK, os::set_of(libc::credentials_signal));
  if (!leave_hosts_descriptors()) return recorder_.report(format::Diagnostic::waits_unreadable);

  std::uint64_t period_ns = 0;
  std::uint64_t thinning = 1;
  std::uint64_t own_cpu_ns = 0;
  recording::ChunkLocal<std::optional<std::uint64_t>> own_cpu_ns_before_chunk;
  for (std::uint64_t round = 0; should_stop_.load() == 0; ++round) {
    {
      const recording::Recorder::Guard recording(recorder_);
      if (!recording) return;
      if (round != 0)
        threads_.visit_attached([&](Thread& thread) { look_at(*recording, thread, period_ns, thinning); });

      const std::uint64_t before_ns = std::exchange(own_cpu_ns, os::thread_cpu_ns());
      if (Chunk* const chunk = recording->existing_chunk()) {
        std::optional<std::uint64_t>& earlier_ns = own_cpu_ns_before_chunk.in(*chunk);
        if (!earlier_ns) earlier_ns = chunk->start().monotonic_ns == recording->started_ns() ? 0 : before_ns;
        chunk->file.raise(format::Total::own_thread_cpu_ns, own_cpu_ns - *earlier_ns);
        recording->checkpoint(*chunk, os::monotonic_ns());
        thinning = recording->thinning(*chunk);
      }
      const std::uint64_t usual_ns = std::max(os::ns_per_second / recording->settings().hz, shortest_period_ns);
      period_ns = std::max(usual_ns * thinning, (7 * period_ns + rest_per_work * (own_cpu_ns - before_ns)) / 8);
    }
    const timespec pause =
        os::to_timespec(period_ns / 2 + format::hash_bytes(&round, sizeof round, own_cpu_ns) % period_ns);
    os::syscall(SYS_futex, &should_stop_, FUTEX_WAIT_PRIVATE, 0, &pause);
  }
}

}  // namespace profrt::wall
