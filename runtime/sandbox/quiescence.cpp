#include "runtime/sandbox/quiescence.h"

#include "runtime/os/backoff.h"
#include "runtime/os/proc.h"
#include "runtime/os/time.h"
#include "runtime/sandbox/thread_status.h"

namespace profrt::sandbox {
namespace {

constexpr std::uint64_t timeout_ns = 2 * os::ns_per_second;
/// Far longer than it takes to get from a check to its call, or to be handed a signal that was pending.
constexpr std::uint64_t progress_ns = 100'000;
/// How long a thread gets if /proc cannot say what it is doing, or it sleeps with a mask like ours, as libc's do.
constexpr std::uint64_t blind_wait_ns = 20'000'000;

std::uint64_t cpu_ns_of(std::uint32_t tid) noexcept {
  return os::read_clock(os::thread_clock(os::CpuClock::exact, tid));
}

bool is_quiescent(std::uint32_t tid, std::uint64_t first_cpu_ns, std::uint64_t waited_ns) noexcept {
  // The clock comes first, so that what the status shows is later than the progress.
  const bool has_moved = cpu_ns_of(tid) - first_cpu_ns > progress_ns;
  const std::optional<ThreadStatus> status = status_of_thread(tid);
  if (!status) return true;
  const bool is_inside = os::is_runtimes_mask(status->blocked);
  return status->is_runnable ? has_moved && !is_inside : !is_inside || waited_ns > blind_wait_ns;
}

bool wait_since(std::uint64_t start_ns, std::uint32_t tid) noexcept {
  const std::uint64_t first_cpu_ns = cpu_ns_of(tid);
  for (os::Backoff backoff; os::monotonic_ns() - start_ns < timeout_ns; backoff.sleep()) {
    if (is_quiescent(tid, first_cpu_ns, backoff.slept_ns())) return true;
  }
  return false;
}

void wait_blindly() noexcept {
  for (os::Backoff backoff; backoff.slept_ns() < blind_wait_ns;) backoff.sleep();
}

}  // namespace

bool wait_for_thread(std::uint32_t tid) noexcept {
  if (!status_of_thread(tid)) wait_blindly();
  return wait_since(os::monotonic_ns(), tid);
}

void wait_for_other_threads() noexcept {
  const std::uint32_t own = os::thread_id();
  const std::uint64_t start_ns = os::monotonic_ns();
  bool has_list = false;
  os::for_each_thread([&](std::uint32_t tid) {
    has_list = true;
    if (tid != own) wait_since(start_ns, tid);
  });
  if (!has_list) wait_blindly();
}

}  // namespace profrt::sandbox
