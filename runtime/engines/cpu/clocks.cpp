#include "runtime/engines/cpu/clocks.h"

#include <fcntl.h>
#include <linux/perf_event.h>

#include <atomic>
#include <cstddef>

#include "runtime/libc/process.h"
#include "runtime/os/memory.h"
#include "runtime/os/proc.h"
#include "runtime/os/time.h"
#include "runtime/signals/choice.h"

namespace profrt::cpu {
namespace {

long open_task_clock(std::uint32_t tid, std::uint64_t period_ns, bool ends_at_exec) noexcept {
  perf_event_attr attributes{};
  attributes.size = PERF_ATTR_SIZE_VER0;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_TASK_CLOCK;
  attributes.sample_period = period_ns;
  attributes.disabled = 1;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  // remove_on_exec, which older headers lack, among the bits that follow read_format.
  constexpr std::size_t byte = offsetof(perf_event_attr, read_format) + 8 + 36 / 8;
  if (ends_at_exec) reinterpret_cast<unsigned char*>(&attributes)[byte] |= 1 << 36 % 8;
  return os::syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/// Another thread's closefrom or dup2 can take a descriptor from under us. Whatever is there then is the host's.
bool is_perf_event(long descriptor) noexcept {
  std::uint64_t id = 0;
  return os::syscall(SYS_ioctl, descriptor, PERF_EVENT_IOC_ID, &id) == 0;
}

/// While these differ, a descriptor of ours may be open.
constinit std::atomic<std::uint64_t> setups_begun{0};
constinit std::atomic<std::uint64_t> setups_ended{0};

struct Setup {
  Setup() noexcept { ++setups_begun; }
  ~Setup() { ++setups_ended; }
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;
};

/// Real-time signals pile up while they are blocked, so a clock that sends one stops after so many.
constexpr long most_queued_signals = 256;

/// A descriptor that has leaked into a forked child, or a child of vfork that keeps our memory, keeps the clock alive.
/// It must not signal a new image. Kernels before 5.13 refuse to be told so.
long open_task_clock(std::uint32_t tid, std::uint64_t period_ns) noexcept {
  static constinit std::atomic<bool> is_old_kernel{false};
  if (!is_old_kernel.load(std::memory_order_relaxed)) {
    if (const long descriptor = open_task_clock(tid, period_ns, true); descriptor != -EINVAL) return descriptor;
    is_old_kernel = true;
  }
  return open_task_clock(tid, period_ns, false);
}

}  // namespace

CpuReading read_cpu(std::uint32_t tid) noexcept {
  return {os::read_clock(os::thread_clock(os::CpuClock::exact, tid)),
          os::read_clock(os::thread_clock(os::CpuClock::user_ticks, tid)),
          os::read_clock(os::thread_clock(os::CpuClock::user_and_kernel_ticks, tid))};
}

bool PerfClock::Event::start(std::uint32_t tid, int signal, std::uint64_t period_ns) noexcept {
  // Under a filter that forbids these, the descriptor would stay open.
  if (!os::may_call(SYS_ioctl, 0, PERF_EVENT_IOC_ID) || !os::may_call(SYS_close)) return false;
  const bool is_queued = signal == signals::queued_signal;
  const Setup setup;
  const long opened = open_task_clock(tid, period_ns);
  if (opened < 0 || !is_perf_event(opened)) return false;
  descriptor = static_cast<int>(opened);
  const f_owner_ex owner{F_OWNER_TID, static_cast<pid_t>(tid)};
  page = os::map_or_null(os::page_size(), PROT_READ, MAP_SHARED, descriptor);
  const bool works = page != nullptr && is_perf_event(descriptor) &&
                     os::syscall(SYS_fcntl, descriptor, F_SETSIG, signal) == 0 &&
                     os::syscall(SYS_fcntl, descriptor, F_SETOWN_EX, &owner) == 0 &&
                     os::syscall(SYS_fcntl, descriptor, F_SETFL, O_ASYNC) == 0 &&
                     os::syscall(SYS_ioctl, descriptor, is_queued ? PERF_EVENT_IOC_REFRESH : PERF_EVENT_IOC_ENABLE,
                                 is_queued ? most_queued_signals : 0) == 0;
  if (is_perf_event(descriptor)) os::syscall(SYS_close, descriptor);
  if (!works) stop();
  return works;
}

bool PerfClock::may_have_sent(int signal, const siginfo_t& info) noexcept {
  if (!has_perfs_code(info)) return false;
  // The host's own descriptor is still open, and says so. Ours is closed, unless a start is setting one up, perhaps for
  // this very thread, and it may close that at any moment.
  const auto has_that_signal = [&] { return os::syscall(SYS_fcntl, info.si_fd, F_GETSIG) == signal; };
  const std::uint64_t ended = setups_ended.load();
  if (!has_that_signal()) return true;
  return setups_begun.load() != ended &&
         (is_perf_event(info.si_fd) || !has_that_signal() || setups_ended.load() != ended);
}

void PerfClock::Event::stop() noexcept {
  os::release(page, os::page_size());
  page = nullptr;
}

bool TickClock::start(std::uint32_t tid, int signal, void* cookie, std::uint64_t first_ns,
                      std::uint64_t interval_ns) noexcept {
  sigevent event{};
  event.sigev_value.sival_ptr = cookie;
  event.sigev_signo = signal;
  event.sigev_notify = SIGEV_THREAD_ID;
  libc::set_target_thread(event, tid);
  is_running_ = os::syscall(SYS_timer_create, os::thread_clock(os::CpuClock::exact, tid), &event, &id_) == 0;
  const itimerspec times{os::to_timespec(interval_ns), os::to_timespec(first_ns)};
  if (is_running_ && os::syscall(SYS_timer_settime, id_, 0, &times, nullptr) != 0) stop();
  return is_running_;
}

void TickClock::set_interval(std::uint64_t interval_ns) const noexcept {
  const itimerspec times{os::to_timespec(interval_ns), os::to_timespec(interval_ns)};
  if (is_running_) os::syscall(SYS_timer_settime, id_, 0, &times, nullptr);
}

void TickClock::stop() noexcept {
  if (is_running_) os::syscall(SYS_timer_delete, id_);
  is_running_ = false;
}

}  // namespace profrt::cpu
