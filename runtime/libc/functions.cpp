// The functions that are found in the same way in every C library.

#include "runtime/libc/functions.h"

#include <cerrno>

#include "runtime/arch/syscall.h"

namespace profrt::libc {

int with_errno(long result) noexcept {
  if (result >= 0) return static_cast<int>(result);
  errno = static_cast<int>(-result);
  return -1;
}

int setuid(uid_t user) noexcept {
  static constinit NextFunction<int(uid_t)> next;
  const auto set = next.get("setuid", nullptr, nullptr);
  return set != nullptr ? set(user) : change_ids_of_all_threads(SYS_setuid, user);
}

int setreuid(uid_t real, uid_t effective) noexcept {
  static constinit NextFunction<int(uid_t, uid_t)> next;
  const auto set = next.get("setreuid", nullptr, nullptr);
  return set != nullptr ? set(real, effective) : change_ids_of_all_threads(SYS_setreuid, real, effective);
}

int setresuid(uid_t real, uid_t effective, uid_t saved) noexcept {
  static constinit NextFunction<int(uid_t, uid_t, uid_t)> next;
  const auto set = next.get("setresuid", nullptr, nullptr);
  return set != nullptr ? set(real, effective, saved)
                        : change_ids_of_all_threads(SYS_setresuid, real, effective, saved);
}

int chroot(const char* path) noexcept {
  static constinit NextFunction<int(const char*)> next;
  const auto change = next.get("chroot", nullptr, nullptr);
  return change != nullptr ? change(path) : with_errno(arch::syscall(SYS_chroot, path));
}

int system(const char* command) {
  static constinit NextFunction<int(const char*)> next;
  const auto run = next.get("system", nullptr, nullptr);
  return run != nullptr ? run(command) : with_errno(-ENOSYS);
}

pid_t bare_fork() noexcept {
  static constinit NextFunction<pid_t()> next;
  const auto fork = next.get("_Fork", nullptr, nullptr);
  return fork != nullptr ? fork() : with_errno(-ENOSYS);
}

}  // namespace profrt::libc
