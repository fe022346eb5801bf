// The host's calls that give up capabilities or install a seccomp filter.

#include <linux/prctl.h>

#include <cerrno>

#include "runtime/interpose/hooks.h"
#include "runtime/libc/functions.h"
#include "runtime/os/time.h"
#include "runtime/process/confinement.h"
#include "runtime/process/engines.h"
#include "runtime/process/standby.h"
#include "runtime/process/state.h"
#include "runtime/process/threads.h"

namespace profrt::process {
namespace {

/// Capabilities belong to a thread. If the host's come to differ from those of a thread of ours, the next setuid
/// succeeds in one and fails in the other, and libc aborts. So ours ends first, and keeps no right that the host gives
/// up.
void before_capabilities_change() noexcept {
  if (is_recording_here() && wall_engine.end_own_threads()) state.recorder.report(format::Diagnostic::waits_unwatched);
}

struct FilterRequest {
  bool is_strict;
  unsigned long flags;
  const sock_fprog* filter;

  /// Libraries ask what the kernel can do by passing it a bad address.
  [[nodiscard]] bool is_readable() const noexcept {
    const auto address = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
    return is_strict || (os::is_readable(address(filter), sizeof *filter) && filter->len != 0 &&
                         os::is_readable(address(filter->filter), filter->len * sizeof(sock_filter)));
  }

  [[nodiscard]] Confinement confine() const noexcept {
    return {is_strict ? sandbox::strict_mode() : sandbox::copy_filter({filter->filter, filter->len}),
            (flags & SECCOMP_FILTER_FLAG_TSYNC) != 0};
  }

  /// A positive result is otherwise the thread that kept it from applying to all.
  [[nodiscard]] bool is_granted(long result) const noexcept {
    constexpr unsigned long returns_descriptor = 1 << 3;
    return result == 0 || (result > 0 && (flags & returns_descriptor) != 0);
  }
};

std::optional<FilterRequest> filter_request_in(const os::SystemCall& call) noexcept {
  const auto operation = static_cast<unsigned>(call.arguments[0]);
  const long second = call.arguments[1];
  const auto* const filter = reinterpret_cast<const sock_fprog*>(call.arguments[2]);
  if (call.number == SYS_prctl && operation == PR_SET_SECCOMP) {
    if (second == SECCOMP_MODE_STRICT || second == SECCOMP_MODE_FILTER)
      return {{second == SECCOMP_MODE_STRICT, 0, filter}};
  } else if (call.number == SYS_seccomp) {
    const auto flags = static_cast<unsigned>(second);
    if (operation == SECCOMP_SET_MODE_FILTER) return {{false, flags, filter}};
    if (operation == SECCOMP_SET_MODE_STRICT && flags == 0 && filter == nullptr) return {{true, 0, nullptr}};
  }
  return std::nullopt;
}

long install_filter(const FilterRequest& request, const os::SystemCall& call, PassOn* next) noexcept {
  // With nothing running, there is nothing to get ready, and the kernel can check the addresses.
  if (!state.router.has_started() || !request.is_readable()) {
    const long result = next(call);
    if (request.is_granted(result)) (void)request.confine();
    return result;
  }
  const Confinement confinement = request.confine();
  const long result = next(call);
  if (!request.is_granted(result)) confinement.undo();
  return result;
}

long call_next_prctl(const os::SystemCall& call) noexcept {
  static constinit libc::NextFunction<int(int, long, long, long, long)> next;
  const auto& words = call.arguments;
  const auto function = next.get("prctl", nullptr, nullptr);
  return function != nullptr ? function(static_cast<int>(words[0]), words[1], words[2], words[3], words[4])
                             : pass_on(call);
}

}  // namespace

long change_rights(const os::SystemCall& call, PassOn* next) noexcept {
  if (const std::optional<FilterRequest> request = filter_request_in(call))
    return without_standby([&] { return install_filter(*request, call, next); });
  const int option = call.number == SYS_prctl ? static_cast<int>(call.arguments[0]) : 0;
  const bool changes_capabilities =
      call.number == SYS_capset || option == PR_SET_KEEPCAPS || option == PR_SET_SECUREBITS;
  if (changes_capabilities || call.number == SYS_unshare || call.number == SYS_setns) {
    return without_standby([&] {
      if (changes_capabilities) before_capabilities_change();
      return next(call);
    });
  }
  if (option == PR_SET_DUMPABLE && is_recording_here()) open_task_files();
  if (option == PR_SET_TSC && call.arguments[1] != PR_TSC_ENABLE) os::distrust_fine_clock();
  return next(call);
}

}  // namespace profrt::process

using namespace profrt;
using namespace profrt::process;

#pragma GCC visibility push(default)
extern "C" {

[[gnu::weak]] int capset(void* header, const void* data) {
  return static_cast<int>(change_rights({SYS_capset, {arch::to_word(header), arch::to_word(data)}}, pass_on));
}

[[gnu::weak]] int unshare(int flags) { return static_cast<int>(change_rights({SYS_unshare, {flags}}, pass_on)); }

[[gnu::weak]] int setns(int descriptor, int kind) {
  return static_cast<int>(change_rights({SYS_setns, {descriptor, kind}}, pass_on));
}

/// Declared with `...` in libc, which Linux's calling conventions pass in the same way.
[[gnu::weak]] int prctl(int option, long second, long third, long fourth, long fifth) {
  return static_cast<int>(change_rights({SYS_prctl, {option, second, third, fourth, fifth}}, call_next_prctl));
}
}
#pragma GCC visibility pop
