// The host's calls after which it may be unable to make or reopen its profile: a change of user, or of root.

#include <unistd.h>

#include "runtime/interpose/hooks.h"
#include "runtime/libc/functions.h"
#include "runtime/process/lifecycle.h"
#include "runtime/process/state.h"

namespace profrt::process {
namespace {

constexpr auto unchanged = static_cast<uid_t>(-1);

/// A server may change its effective user for each request, and back. For that the file is lengthened once and left so.
template <typename Call>
int change_user(uid_t real, uid_t effective, Call call) noexcept {
  const bool leaves_root =
      effective != unchanged && effective != 0 && is_recording_here() && os::syscall(SYS_geteuid) == 0;
  const bool is_for_good = leaves_root && real == effective;
  if (leaves_root) before_losing_rights(is_for_good ? std::optional(real) : std::nullopt);
  const int result = call();
  if (is_for_good) after_losing_rights();
  return result;
}

template <typename Call>
int change_root(Call call) noexcept {
  before_losing_rights();
  const int result = call();
  after_losing_rights();
  return result;
}

}  // namespace

long change_credentials(const os::SystemCall& call, PassOn* next) noexcept {
  const auto make = [&] { return static_cast<int>(next(call)); };
  if (call.number == SYS_chroot || call.number == SYS_pivot_root) return change_root(make);
  const auto real = static_cast<uid_t>(call.arguments[0]);
  return change_user(real, call.number == SYS_setuid ? real : static_cast<uid_t>(call.arguments[1]), make);
}

}  // namespace profrt::process

using namespace profrt;
using namespace profrt::process;

#pragma GCC visibility push(default)
extern "C" {

[[gnu::weak]] int setuid(uid_t user) {
  return change_user(user, user, [&] { return libc::setuid(user); });
}

[[gnu::weak]] int seteuid(uid_t user) {
  if (user == unchanged) return libc::with_errno(-EINVAL);
  return change_user(unchanged, user, [&] { return libc::setresuid(unchanged, user, unchanged); });
}

[[gnu::weak]] int setreuid(uid_t real, uid_t effective) {
  return change_user(real, effective, [&] { return libc::setreuid(real, effective); });
}

[[gnu::weak]] int setresuid(uid_t real, uid_t effective, uid_t saved) {
  return change_user(real, effective, [&] { return libc::setresuid(real, effective, saved); });
}

[[gnu::weak]] int chroot(const char* path) {
  return change_root([&] { return libc::chroot(path); });
}
}
#pragma GCC visibility pop
