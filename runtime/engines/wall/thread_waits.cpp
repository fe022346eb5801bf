#include "runtime/engines/wall/thread_waits.h"

#include <utility>

#include "runtime/os/proc.h"
#include "runtime/os/time.h"
#include "runtime/threads/thread_local.h"

namespace profrt::wall {
namespace {

using format::SampleFlag;
using format::WaitCause;
using recording::Chunk;
using recording::Recording;
using threads::Thread;

/// A wait is looked at again after this part of its length so far.
constexpr std::uint64_t looks_in_a_wait = 32;
/// From this length on, that is less often than at other threads.
constexpr std::uint64_t long_wait_ns = 32'000'000;

std::uint64_t cpu_ns_of(const Thread& thread) noexcept {
  // A clock that has stood still vouches for the words that were read before it.
  std::atomic_thread_fence(std::memory_order_acquire);
  return os::read_clock(os::thread_clock(os::CpuClock::exact, thread.info.tid));
}

}  // namespace

ThreadWaits::Wait* ThreadWaits::current_wait(Recording& recording) noexcept {
  const Chunk* const chunk = recording.existing_chunk();
  return chunk != nullptr && wait_.in(*chunk).goes_on ? &wait_.in(*chunk) : nullptr;
}

void ThreadWaits::write(Recording& recording) noexcept {
  Chunk* const chunk = recording.existing_chunk();
  if (chunk == nullptr) return;
  Wait& wait = wait_.in(*chunk);
  if (wait.unwritten.weight_ns == 0) return;
  samples_.write(recording, *chunk, info_, wait.unwritten);
  wait.written_ns += std::exchange(wait.unwritten.weight_ns, 0);
  if ((wait.unwritten.flags & SampleFlag::unsampled) != 0) return;
  wait.unwritten.flags |= SampleFlag::repeated;
  if (!samples_.can_repeat(*chunk)) wait.goes_on = false;
}

void ThreadWaits::flush(Recording& recording, const Thread& thread) noexcept {
  Wait* const wait = current_wait(recording);
  if (wait != nullptr && !recording.is_paused()) {
    const std::uint64_t now_ns = os::monotonic_ns();
    const std::uint64_t cpu_ns = cpu_ns_of(thread);
    // One that has stirred is most often on its way out, so the time that it did not run was this wait's.
    const std::uint64_t ran_ns = cpu_ns - std::exchange(cpu_ns_, cpu_ns);
    const std::uint64_t elapsed_ns = now_ns - std::exchange(seen_ns_, now_ns);
    if (ran_ns == 0 || wait->written_ns > long_wait_ns)
      wait->unwritten.weight_ns += elapsed_ns - std::min(elapsed_ns, ran_ns);
    wait->unwritten.time_ns = now_ns - std::min(elapsed_ns, ran_ns);
    wait->goes_on = ran_ns == 0;
  }
  write(recording);
}

/// Nothing if the thread stirred, so that its stack or its context may be torn.
std::optional<recording::TagIds> ThreadWaits::walk(Recording& recording, Chunk& chunk, const Thread& thread,
                                                   const TaskState& state) noexcept {
  context::Tags tags;
  if (const threads::ThreadLocal* const local = thread.local.load()) {
    if (!stacks_.bounds.has_top()) stacks_.bounds.set_top(local->stacks.bounds.known().high);
    stacks_.frames = local->stacks.frames;
    const auto address = reinterpret_cast<std::uintptr_t>(local->stacks.fiber);
    stacks_.fiber = address != 0 && os::copy_by_kernel(&fiber_, address, sizeof fiber_) ? &fiber_ : nullptr;
    tags = local->tags();
  }
  if (!stacks_.bounds.has_top() && thread.info.tid == os::process_id() && recording.code().initial_sp != 0)
    stacks_.bounds.set_top(recording.code().initial_sp + sizeof(std::uintptr_t));
  if (cpu_ns_of(thread) != cpu_ns_) return std::nullopt;
  const std::optional<recording::TagIds> ids = chunk.names.log(tags);
  if (state.registers) samples_.take_stack(recording, chunk, stacks_, *state.registers, true);
  if (ids && cpu_ns_of(thread) == cpu_ns_) return ids;
  samples_.forget(chunk);
  return std::nullopt;
}

void ThreadWaits::begin_wait(const Round& round, Thread& thread, const TaskState& state, std::uint64_t ns) noexcept {
  Chunk* const chunk = round.recording.chunk();
  if (chunk == nullptr) return;
  // Writing looks at the stack's libraries too.
  round.is_walking.store(true);
  // Reading the name costs as much as all the rest, and threads take theirs early.
  if (const threads::ThreadName known = info_.name; seen_ns_ >= next_name_ns_) {
    info_ = thread.info;
    info_.name = os::thread_name(thread.info.tid).value_or(thread.info.name);
    next_name_ns_ = known != info_.name || info_.has_inherited_name() ? 0 : seen_ns_ + 16 * round.period_ns;
  }
  thread.is_listed.store(true, std::memory_order_relaxed);
  const std::optional<recording::TagIds> tags =
      round.objections.load() == 0 ? walk(round.recording, *chunk, thread, state) : std::nullopt;

  Wait& wait = wait_.in(*chunk);
  const std::uint32_t flags = SampleFlag::waiting | (tags && state.registers ? 0 : SampleFlag::unsampled) |
                              static_cast<std::uint32_t>(state.cause) << format::wait_cause_shift;
  // Without the state, a clock that stands still is no proof that the thread is blocked.
  // And the kernel's function is not shown for a moment after a thread has blocked, so that is asked again.
  const bool is_known = state.cause != WaitCause::unknown && (state.registers || state.cause != WaitCause::other);
  wait = {tags.has_value() && is_known,
          {flags, seen_ns_, std::max<std::uint64_t>(ns, 1), tags.value_or(wait.unwritten.tags)},
          0};
  write(round.recording);
  round.is_walking.store(false);
}

void ThreadWaits::count_run_queue(const Round& round, Thread& thread, std::int64_t ns) noexcept {
  const auto period_ns = static_cast<std::int64_t>(round.period_ns);
  run_queue_ns_ = std::max(run_queue_ns_ + ns, -16 * period_ns);
  if (run_queue_ns_ > 2 * period_ns) thread.run_queue_ns += std::exchange(run_queue_ns_, 0);
}

std::uint64_t ThreadWaits::look(const Round& round, Thread& thread) noexcept {
  Recording& recording = round.recording;
  const std::uint64_t now_ns = os::monotonic_ns();
  const std::uint64_t cpu_ns = cpu_ns_of(thread);
  if (seen_ns_ == 0) {
    seen_ns_ = std::max(now_ns - std::min(now_ns, round.period_ns), recording.started_ns());
    cpu_ns_ = cpu_ns - std::min(cpu_ns, now_ns - seen_ns_);
  }
  std::uint64_t elapsed_ns = now_ns - std::exchange(seen_ns_, now_ns);
  const std::uint64_t ran_ns = cpu_ns - std::exchange(cpu_ns_, cpu_ns);
  Wait* const wait = current_wait(recording);
  const bool is_same_wait = wait != nullptr && ran_ns == 0;
  if (is_same_wait) {
    wait->unwritten.time_ns = now_ns;
    wait->unwritten.weight_ns += elapsed_ns;
    write(recording);
  }
  if (recording.is_paused()) {
    if (wait != nullptr) wait->goes_on = false;
    seen_ns_ = 0;
    // Its file must be open before the process changes user.
    (void)round.files.read_state(thread);
    return now_ns + round.longest_pause_ns;
  }
  if (is_same_wait) return now_ns + std::min(wait->written_ns / looks_in_a_wait, round.longest_pause_ns);

  const TaskState state = round.files.read_state(thread);
  const bool is_ready = state.cause == WaitCause::run_queue;
  // Each look stands for its whole interval, which is fair to waits and bursts shorter than one. After a longer pause,
  // measuring is better.
  const bool measures = state.cause == WaitCause::unknown || elapsed_ns > 4 * round.period_ns ||
                        (wait != nullptr && wait->written_ns > long_wait_ns);
  if (measures) elapsed_ns -= std::min(elapsed_ns, ran_ns);
  if (wait != nullptr) {
    // The wait ended at some time in the pause. A thread that is running now is taken to have done so since.
    wait->unwritten.weight_ns = !measures ? 0 : is_ready ? elapsed_ns : elapsed_ns / 2;
    wait->unwritten.time_ns += wait->unwritten.weight_ns;
    elapsed_ns -= wait->unwritten.weight_ns;
    write(recording);
    wait->goes_on = false;
  }
  count_run_queue(round, thread, static_cast<std::int64_t>((is_ready ? elapsed_ns : 0) - (measures ? 0 : ran_ns)));
  if (is_ready) return 0;
  // A thread that has just ended has no files either.
  if (state.trouble && !os::is_alive(thread.info.tid)) return 0;
  if (state.trouble) recording.report(*state.trouble, true);
  begin_wait(round, thread, state, elapsed_ns);
  return 0;
}

}  // namespace profrt::wall
