#include "runtime/engines/cpu/clocks.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "runtime/os/memory.h"
#include "runtime/os/proc.h"
#include "runtime/os/signal_set.h"
#include "runtime/os/time.h"

namespace profrt::cpu {
namespace {

long open_task_clock(std::uint32_t tid, std::uint64_t period_ns) noexcept {
  perf_event_attr attributes{};
  attributes.size = PERF_ATTR_SIZE_VER0;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_TASK_CLOCK;
  attributes.sample_period = period_ns;
  attributes.disabled = 1;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  return os::syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/// Another thread's closefrom or dup2 can take a descriptor from under us. Whatever is there then is the host's.
bool is_perf_event(long descriptor) noexcept {
  std::uint64_t id = 0;
  return os::syscall(SYS_ioctl, descriptor, PERF_EVENT_IOC_ID, &id) == 0;
}

bool is_filtered() noexcept { return os::syscall(SYS_prctl, PR_GET_SECCOMP) > 0; }

/// Of a thread that has some. Before Linux 5.9 the kernel does not say.
[[gnu::noinline]] std::uint64_t count_filters() noexcept {
  char buffer[2048];
  std::string_view status = os::File("/proc/thread-self/status").read(buffer);
  while (!status.empty()) {
    std::string_view line = base::take_field(status, '\n');
    if (base::take_field(line, '\t') == "Seccomp_filters:") return base::parse_number(line).value_or(1);
  }
  return 1;
}

/// The child sends no SIGCHLD, and no wait but one with __WCLONE finds it.
template <typename Attempt>
bool is_fatal(Attempt attempt) noexcept {
  const os::SignalsBlocked blocked;
  const long child = os::syscall(SYS_clone, 0);
  if (child == 0) {
    os::syscall(SYS_prctl, PR_SET_DUMPABLE, 0);
    attempt();
    os::syscall(SYS_exit_group, 0);
  }
  int status = 0;
  return child < 0 || os::syscall(SYS_wait4, child, &status, __WCLONE, nullptr) != child || status != 0;
}

}  // namespace

bool PerfClock::start(std::uint32_t tid, int signal, std::uint64_t period_ns) noexcept {
  const long descriptor = open_task_clock(tid, period_ns);
  if (descriptor < 0 || !is_perf_event(descriptor)) return false;
  descriptor_ = static_cast<int>(descriptor);
  const f_owner_ex owner{F_OWNER_TID, static_cast<pid_t>(tid)};
  page_ = os::map_or_null(os::page_size(), PROT_READ, MAP_SHARED, descriptor_);
  const bool works = page_ != nullptr && is_perf_event(descriptor) &&
                     os::syscall(SYS_fcntl, descriptor, F_SETSIG, signal) == 0 &&
                     os::syscall(SYS_fcntl, descriptor, F_SETOWN_EX, &owner) == 0 &&
                     os::syscall(SYS_fcntl, descriptor, F_SETFL, O_ASYNC) == 0 &&
                     os::syscall(SYS_ioctl, descriptor, PERF_EVENT_IOC_ENABLE, 0) == 0;
  if (is_perf_event(descriptor)) os::syscall(SYS_close, descriptor);
  if (!works) stop();
  return works;
}

void PerfClock::stop() noexcept {
  os::release(page_, os::page_size());
  page_ = nullptr;
}

bool TickClock::start(std::uint32_t tid, int signal, void* cookie, std::uint64_t first_ns,
                      std::uint64_t interval_ns) noexcept {
  sigevent event{};
  event.sigev_value.sival_ptr = cookie;
  event.sigev_signo = signal;
  event.sigev_notify = SIGEV_THREAD_ID;
  event._sigev_un._tid = static_cast<pid_t>(tid);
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

void ClockPermissions::find_out() noexcept {
  was_filtered_ = is_filtered();
  if (was_filtered_) try_clocks();
}

/// Not where there was a filter from the start, as in most containers: counting would slow every thread's start.
void ClockPermissions::follow_new_filters() noexcept {
  if (was_filtered_ || !is_filtered()) return;
  const std::uint64_t filters = count_filters();
  if (filters <= filters_tried_) return;
  try_clocks();
  filters_tried_ = filters;
}

void ClockPermissions::try_clocks() noexcept {
  const auto try_perf = [] { open_task_clock(0, os::ns_per_second); };
  const auto try_ticks = [] { (void)TickClock().start(os::thread_id(), SIGURG, nullptr, os::ns_per_second, 0); };
  const bool either_is_fatal = is_fatal([&] {
    try_perf();
    try_ticks();
  });
  if (either_is_fatal && is_fatal(try_perf)) perf_is_fatal_ = true;
  if (either_is_fatal && is_fatal(try_ticks)) ticks_are_fatal_ = true;
}

bool ClockPermissions::allows_perf() noexcept {
  follow_new_filters();
  return !perf_is_fatal_;
}

bool ClockPermissions::allows_ticks() noexcept {
  follow_new_filters();
  return !ticks_are_fatal_;
}

}  // namespace profrt::cpu
