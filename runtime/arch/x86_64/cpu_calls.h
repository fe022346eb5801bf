#pragma once

#include <sys/syscall.h>

namespace profrt::arch {

/// For a system call that only older CPUs have, one of every CPU's that waits for the same thing. Otherwise `number`.
[[nodiscard]] constexpr long common_call_like(long number) noexcept {
  switch (number) {
    case SYS_poll:
    case SYS_select:
    case SYS_epoll_wait:
      return SYS_ppoll;
    case SYS_pause:
      return SYS_rt_sigsuspend;
    case SYS_vfork:
      return SYS_wait4;
    case SYS_open:
    case SYS_creat:
    case SYS_stat:
    case SYS_lstat:
    case SYS_getdents:
    case SYS_mkdir:
    case SYS_rename:
    case SYS_unlink:
      return SYS_openat;
    default:
      return number;
  }
}

}  // namespace profrt::arch
