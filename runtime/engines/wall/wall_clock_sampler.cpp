#include "runtime/engines/wall/wall_clock_sampler.h"

#include <linux/futex.h>
#include <linux/prctl.h>

#include <utility>

#include "runtime/engines/wall/thread_waits.h"
#include "runtime/libc/functions.h"
#include "runtime/os/time.h"
#include "runtime/sandbox/needs.h"
#include "runtime/threads/own_thread.h"

namespace profrt::wall {
namespace {

using format::Diagnostic;
using recording::Chunk;
using recording::Recording;
using threads::Thread;

constexpr std::uint64_t shortest_period_ns = 250'000;
/// While every thread is in a long wait.
constexpr std::uint64_t longest_idle_period_ns = 10'000'000;
/// The sampler sleeps at least this many times as long as it works, but for a first allowance: it has modules to read.
constexpr std::uint64_t rest_per_work = 128;
constexpr std::uint64_t first_allowance_ns = 10'000'000;

/// Each look interrupts the program, and a long recording has enough of them.
std::uint64_t slowing(std::uint64_t age_ns) noexcept {
  return std::clamp<std::uint64_t>(age_ns / (2 * os::ns_per_second), 1, 3);
}

/// The more threads there are, the more rarely each idle one is looked at.
std::uint64_t longest_pause_ns(std::size_t threads) noexcept {
  return std::max<std::uint64_t>(100'000'000, threads * 1'000'000);
}

}  // namespace

WallClockSampler::NoWalks::NoWalks(WallClockSampler& sampler) noexcept : sampler_(sampler) {
  ++sampler.objections_;
  for (os::Backoff backoff; sampler.is_walking_.load();) backoff.sleep();
}

void WallClockSampler::attach(Recording&, Thread& thread, bool) noexcept {
  thread.emplace<ThreadWaits>();
  ++attached_;
}

void WallClockSampler::open_task_files() noexcept {
  const std::uint32_t wanted = attached_;
  if (!is_running() || opened_ == wanted) return;
  for (os::Backoff backoff; static_cast<std::int32_t>(opened_ - wanted) < 0 && backoff.slept_ns() < os::ns_per_second;
       backoff.sleep())
    os::syscall(SYS_futex, &should_stop_, FUTEX_WAKE_PRIVATE, 1);
}

void WallClockSampler::start(Recording& recording, bool may_call_libc) noexcept {
  if (has_given_up_) return;
  if (!may_call_libc) return recording.report(Diagnostic::waits_unwatched, true);
  if (!sandbox::can(sandbox::Need::new_thread | sandbox::Need::own_thread))
    return recording.report(Diagnostic::sandboxed);
  inherited_filters_ = sandbox::filters_of_this_thread();
  should_stop_ = 0;
  const auto routine = [](void* self) noexcept -> void* {
    static_cast<WallClockSampler*>(self)->run();
    return nullptr;
  };
  // The thread inherits our mask, so none of the host's signals go to it.
  is_running_ = libc::create_own_thread(&thread_, routine, this) == 0;
  if (!is_running_) recording.report(Diagnostic::waits_unwatched);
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
  threads_.visit_attached([&](Thread& thread) { thread.get<ThreadWaits>().flush(recording, thread); });
}

void WallClockSampler::detach(Recording& recording, Thread& thread, Occasion) noexcept {
  thread.get<ThreadWaits>().flush(recording, thread);
  thread.get<ThreadWaits>().~ThreadWaits();
  thread.run_queue_ns = 0;
}

void WallClockSampler::after_fork() noexcept {
  objections_ = 0;
  is_running_ = is_walking_ = false;
}

std::uint64_t WallClockSampler::look_at_threads(const Round& round, bool at_all) noexcept {
  const std::uint32_t attached = attached_;
  const std::uint64_t next_ns = threads_.visit_due(at_all ? UINT64_MAX : os::monotonic_ns(), [&](Thread& thread) {
    return thread.get<ThreadWaits>().look(round, thread);
  });
  opened_ = attached;
  return next_ns;
}

void WallClockSampler::run() noexcept {
  if (!threads::begin_own_thread("profrt", inherited_filters_)) return recorder_.report(Diagnostic::waits_unwatched);
  // Slack would let the kernel wake us together with the host's timers, just as its waits end.
  os::syscall(SYS_prctl, PR_SET_TIMERSLACK, 1);

  TaskFiles files;
  bool was_paused = false;
  std::uint64_t period_ns = 0;
  std::uint64_t thinning = 1;
  std::uint64_t own_cpu_ns = 0;
  std::uint64_t work_ns = 0;  // In a round, on average.
  recording::ChunkLocal<std::optional<std::uint64_t>> own_cpu_ns_before_chunk;
  for (std::uint64_t round = 0; should_stop_.load() == 0; ++round) {
    {
      const recording::Recorder::Guard recording(recorder_);
      if (!recording) return;
      const std::uint64_t pause_ns = longest_pause_ns(threads_.count()) * thinning;
      const bool is_paused = recording->is_paused();
      const bool has_switched = std::exchange(was_paused, is_paused) != is_paused;
      const Round all{*recording, files, period_ns, pause_ns, is_walking_, objections_};
      const std::uint64_t due_ns = round != 0 ? look_at_threads(all, has_switched) : 0;

      const std::uint64_t now_ns = os::monotonic_ns();
      const std::uint64_t before_ns = std::exchange(own_cpu_ns, os::thread_cpu_ns());
      if (Chunk* const chunk = recording->existing_chunk()) {
        std::optional<std::uint64_t>& earlier_ns = own_cpu_ns_before_chunk.in(*chunk);
        if (!earlier_ns) earlier_ns = chunk->start().monotonic_ns == recording->started_ns() ? 0 : before_ns;
        chunk->file.raise(format::Total::own_thread_cpu_ns, own_cpu_ns - *earlier_ns);
        recording->checkpoint(*chunk, now_ns);
        thinning = recording->thinning(*chunk);
      }
      if (own_cpu_ns > first_allowance_ns) work_ns = (15 * work_ns + own_cpu_ns - before_ns) / 16;
      const std::uint64_t usual_ns = std::max(os::ns_per_second / recording->settings().hz, shortest_period_ns);
      const std::uint64_t idle_ns = std::min(due_ns - std::min(due_ns, now_ns), longest_idle_period_ns);
      period_ns =
          std::max({usual_ns * slowing(now_ns - recording->started_ns()) * thinning, rest_per_work * work_ns, idle_ns});
    }
    const timespec pause =
        os::to_timespec(period_ns / 2 + format::hash_bytes(&round, sizeof round, own_cpu_ns) % period_ns);
    os::syscall(SYS_futex, &should_stop_, FUTEX_WAIT_PRIVATE, 0, &pause);
  }
}

}  // namespace profrt::wall
