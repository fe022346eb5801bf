#include "runtime/engines/wall/wait_causes.h"

#include <linux/futex.h>

#include <algorithm>

#include "cpu_calls.h"
#include "runtime/os/file.h"

namespace profrt::wall {
namespace {

using enum format::WaitCause;
using format::WaitCause;

// These have one number on every CPU, and older headers lack them.
constexpr std::uint16_t io_uring_enter = 426;
constexpr std::uint16_t epoll_pwait2 = 441;
constexpr std::uint16_t futex_waitv = 449;

struct Call {
  std::uint16_t number;
  WaitCause cause;  ///< `unknown` if it depends on the descriptor that is the first argument.
};

// clang-format off
constexpr Call calls[] = {
    {SYS_read, unknown}, {SYS_write, unknown}, {SYS_readv, unknown}, {SYS_writev, unknown}, {SYS_ioctl, unknown},
    {SYS_sendfile, unknown}, {SYS_splice, unknown},
    {SYS_futex, futex}, {futex_waitv, futex},
    {SYS_flock, kernel_lock}, {SYS_fcntl, kernel_lock}, {SYS_semop, kernel_lock}, {SYS_semtimedop, kernel_lock},
    {SYS_nanosleep, sleep}, {SYS_clock_nanosleep, sleep},
    {SYS_rt_sigsuspend, signal}, {SYS_rt_sigtimedwait, signal},
    {SYS_wait4, child}, {SYS_waitid, child},
    {SYS_ppoll, poll}, {SYS_pselect6, poll}, {SYS_epoll_pwait, poll}, {epoll_pwait2, poll}, {io_uring_enter, poll},
    {SYS_accept, socket}, {SYS_accept4, socket}, {SYS_connect, socket}, {SYS_recvfrom, socket}, {SYS_recvmsg, socket},
    {SYS_recvmmsg, socket}, {SYS_sendto, socket}, {SYS_sendmsg, socket}, {SYS_sendmmsg, socket},
    {SYS_msgrcv, pipe}, {SYS_msgsnd, pipe}, {SYS_mq_timedreceive, pipe}, {SYS_mq_timedsend, pipe},
    {SYS_pread64, file}, {SYS_pwrite64, file}, {SYS_preadv, file}, {SYS_pwritev, file}, {SYS_openat, file},
    {SYS_fsync, file}, {SYS_fdatasync, file}, {SYS_sync, file}, {SYS_syncfs, file}, {SYS_sync_file_range, file},
    {SYS_msync, file}, {SYS_fallocate, file}, {SYS_ftruncate, file}, {SYS_newfstatat, file}, {SYS_getdents64, file},
    {SYS_unlinkat, file}, {SYS_renameat, file}, {SYS_mkdirat, file}, {SYS_io_getevents, file},
};
// clang-format on

struct Word {
  char text[16];
  WaitCause cause;
};

/// The link is read and not followed: `stat` would hang with the thread, on a server that does not answer.
WaitCause cause_of_descriptor(std::uint32_t tid, std::uint64_t descriptor) noexcept {
  constexpr Word starts[] = {{"socket:", socket}, {"pipe:", pipe},   {"anon_inode:", poll},
                             {"/dev/shm/", file}, {"/dev/", device}, {"/", file}};
  base::Text<64> link;
  link << "/proc/self/task/" << tid << "/fd/" << static_cast<std::uint32_t>(descriptor);
  char target[16];
  const long size = os::syscall(SYS_readlinkat, AT_FDCWD, link.c_str(), target, sizeof target);
  for (const Word& start : starts) {
    if (std::string_view(target, std::max(size, 0L)).starts_with(start.text)) return start.cause;
  }
  return other;
}

}  // namespace

WaitCause cause_of_call(std::uint32_t tid, long number, std::uint64_t first, std::uint64_t second) noexcept {
  if (number == SYS_futex && (static_cast<int>(second) & FUTEX_CMD_MASK) == FUTEX_LOCK_PI) return kernel_lock;
  const auto* const call = std::ranges::find(calls, arch::common_call_like(number), &Call::number);
  // A wait goes on under this call after the process was stopped.
  if (call == std::end(calls)) return number == SYS_restart_syscall ? cause_of_kernel_function(tid) : other;
  if (call->cause != unknown) return call->cause;
  const WaitCause cause = cause_of_descriptor(tid, first);
  // A named pipe has a path like any file.
  return cause == file && cause_of_kernel_function(tid) == pipe ? pipe : cause;
}

WaitCause cause_of_kernel_function(std::uint32_t tid) noexcept {
  base::Text<64> path;
  char buffer[128];
  const std::string_view name = os::File((path << "/proc/self/task/" << tid << "/wchan").c_str()).read(buffer);
  constexpr Word parts[] = {{"futex", futex}, {"nanosleep", sleep}, {"poll", poll},   {"select", poll},
                            {"pipe", pipe},   {"do_wait", child},   {"sig", signal},  {"pause", signal},
                            {"sk_", socket},  {"unix_", socket},    {"inet_", socket}};
  for (const Word& part : parts) {
    if (name.find(part.text) != std::string_view::npos) return part.cause;
  }
  return other;
}

}  // namespace profrt::wall
