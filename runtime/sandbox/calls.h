#pragma once

// Every system call that the runtime makes, in a form that a filter judges as it would the real one but that does
// nothing to the host: it fails on a bad descriptor or address, or changes only the child that makes it.

#include <fcntl.h>
#include <linux/futex.h>
#include <linux/perf_event.h>
#include <linux/prctl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>

#include "runtime/os/file.h"

namespace profrt::sandbox {

struct RuntimeCall {
  std::int16_t number = 0;
  std::array<std::int32_t, 5> arguments{};
  /// Filters often tell a call's uses apart. These bits of this argument say which use it is; none if `mask` is 0.
  std::uint8_t selector = 0;
  std::uint32_t mask = 0;

  [[nodiscard]] constexpr os::SystemCall harmless() const noexcept {
    return {number, {arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]}};
  }
};

// Older headers lack these two, which have one number on every CPU.
inline constexpr long clone3_call = 435;
inline constexpr long close_range_call = 436;

/// F_ADD_SEALS, which they lack too.
inline constexpr int add_seals = 1033;

/// What libc passes to clone for a new thread.
inline constexpr int thread_flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SYSVSEM | CLONE_SIGHAND | CLONE_THREAD |
                                    CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;

constexpr auto runtime_calls = [] {
  constexpr int bad = -1;  // Neither an address nor a descriptor.
  constexpr int set_size = 8;
  constexpr std::uint32_t whole = ~0U;
  constexpr int read_write = PROT_READ | PROT_WRITE;
  constexpr auto open = [](int flags) {
    return RuntimeCall{SYS_openat, {AT_FDCWD, bad, flags | os::File::own_flags}, 2, O_ACCMODE | O_CREAT};
  };
  constexpr auto map = [](int flags) {
    return RuntimeCall{SYS_mmap, {0, 0, read_write, flags, bad}, 3, MAP_SHARED | MAP_ANONYMOUS};
  };
  constexpr auto with_first = [](std::int16_t number, int value) {
    return RuntimeCall{number, {value, bad}, 0, whole};
  };
  constexpr auto with_second = [](std::int16_t number, int value) {
    return RuntimeCall{number, {bad, value, bad}, 1, whole};
  };
  constexpr auto advise = [](int advice) { return RuntimeCall{SYS_madvise, {bad, 0, advice}, 2, whole}; };
  return std::to_array<RuntimeCall>({
      // Signals.
      {SYS_rt_sigaction, {SIGVTALRM, bad, 0, set_size}},
      {SYS_rt_sigprocmask, {SIG_BLOCK, bad, 0, set_size}},
      {SYS_rt_sigpending, {bad, set_size}},
      {SYS_rt_sigtimedwait, {bad, 0, 0, set_size}},
      {SYS_rt_sigqueueinfo, {0, 0, bad}},
      {SYS_rt_tgsigqueueinfo, {0, 0, 0, bad}},
      {SYS_sigaltstack},
      {SYS_tgkill},
      // Clocks.
      {SYS_clock_gettime, {CLOCK_THREAD_CPUTIME_ID, bad}},
      {SYS_clock_getres, {CLOCK_MONOTONIC_COARSE}},
      {SYS_nanosleep, {bad}},
      {SYS_timer_create, {CLOCK_THREAD_CPUTIME_ID, bad, bad}},
      {SYS_timer_settime, {bad}},
      {SYS_timer_delete, {bad}},
      {SYS_perf_event_open, {bad, 0, -1, -1, PERF_FLAG_FD_CLOEXEC}},
      with_second(SYS_ioctl, static_cast<int>(PERF_EVENT_IOC_ID)),
      with_second(SYS_ioctl, PERF_EVENT_IOC_ENABLE),
      with_second(SYS_ioctl, PERF_EVENT_IOC_REFRESH),
      with_second(SYS_fcntl, F_SETSIG),
      with_second(SYS_fcntl, F_SETOWN_EX),
      with_second(SYS_fcntl, F_SETFL),
      with_second(SYS_fcntl, F_GETSIG),
      with_second(SYS_fcntl, add_seals),
      with_second(SYS_fcntl, F_GETOWN_EX),
      // Memory.
      map(MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE),
      map(MAP_SHARED | MAP_ANONYMOUS),
      map(MAP_SHARED),
      map(MAP_PRIVATE),
      {SYS_munmap, {bad}},
      {SYS_mprotect, {bad}},
      {SYS_mlock},
      {SYS_mlock2},
      {SYS_munlock},
      {SYS_mlockall},
      advise(MADV_DONTNEED),
      advise(MADV_DONTDUMP),
      advise(MADV_RANDOM),
      advise(MADV_NOHUGEPAGE),
      advise(MADV_WIPEONFORK),
      {SYS_process_vm_readv},
      // Files.
      open(O_RDONLY),
      open(O_RDWR),
      open(O_RDWR | O_CREAT | O_EXCL),
      {SYS_close, {bad}},
      {SYS_read, {bad}},
      {SYS_pread64, {bad}},
      {SYS_write, {bad}},
      {SYS_pwrite64, {bad}},
      {SYS_flock, {bad}},
      {SYS_utimensat, {AT_FDCWD, bad}},
      {SYS_memfd_create, {bad}},
      {SYS_ppoll, {bad, 1, bad}},
      {SYS_fstat, {bad}},
      {SYS_fstatfs, {bad}},
      {SYS_newfstatat, {AT_FDCWD, bad}},
      {SYS_statx, {bad, bad}},
      {SYS_readlinkat, {AT_FDCWD, bad}},
      {SYS_getdents64, {bad}},
      {SYS_getcwd, {bad}},
      {SYS_mkdirat, {AT_FDCWD, bad}},
      {SYS_unlinkat, {AT_FDCWD, bad}},
      {SYS_ftruncate, {bad}},
      {SYS_fchown, {bad}},
      // The process and its threads.
      {SYS_getpid},
      {SYS_getppid},
      {SYS_gettid},
      {SYS_getsid},
      {SYS_geteuid},
      {SYS_prlimit64, {0, RLIMIT_AS, 0, bad}},
      with_first(SYS_prctl, PR_GET_NAME),
      with_first(SYS_prctl, PR_SET_NAME),
      with_first(SYS_prctl, PR_SET_TIMERSLACK),
      with_first(SYS_prctl, PR_GET_SECCOMP),
      {SYS_futex, {bad, FUTEX_WAKE_OP_PRIVATE, 0, 0, bad}, 1, whole},
      {SYS_futex, {bad, FUTEX_WAKE_PRIVATE}},
      {SYS_unshare},
      {SYS_get_robust_list, {0, bad}},
      // What libc makes to start a thread of ours.
      {SYS_clone, {thread_flags & ~CLONE_VM}, 0, CLONE_THREAD},
      {clone3_call},
      {SYS_rseq},
      {SYS_set_robust_list},
      {close_range_call, {1, 0}},
  });
}();

/// Of its first use.
[[nodiscard]] consteval std::size_t index_of_call(long number) noexcept {
  return std::ranges::find(runtime_calls, number, &RuntimeCall::number) - runtime_calls.begin();
}

}  // namespace profrt::sandbox
