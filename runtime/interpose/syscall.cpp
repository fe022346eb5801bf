// libc's syscall(), by which a host can make any of the calls that have hooks of their own, and some that have none.

#include <sched.h>

#include "runtime/arch/system_interface.h"
#include "runtime/interpose/hooks.h"
#include "runtime/libc/functions.h"
#include "runtime/process/lifecycle.h"
#include "runtime/process/state.h"
#include "runtime/sandbox/calls.h"

namespace profrt::process {
namespace {

using arch::KernelSigaction;
using Syscall = long(long, ...) noexcept;

Syscall* next_syscall() noexcept {
  static constinit libc::NextFunction<Syscall> next;
  return next.get("syscall", nullptr, profrt_plain_syscall);
}

template <typename T>
T* as(long word) noexcept {
  return reinterpret_cast<T*>(word);
}

/// Whether the argument is null or can be read. The kernel answers a bad address with an error, and so must we.
template <typename T>
bool is_sound(long word) noexcept {
  return word == 0 || os::is_readable(word, sizeof(T));
}

int raw_sigaction(int signal, const struct sigaction* wanted, struct sigaction* before) noexcept {
  const KernelSigaction in = wanted != nullptr ? KernelSigaction::from_libc(*wanted) : KernelSigaction{};
  KernelSigaction out{};
  const long result =
      next_syscall()(SYS_rt_sigaction, signal, wanted != nullptr ? &in : nullptr, &out, sizeof out.mask);
  if (before != nullptr) *before = out.to_libc();
  return static_cast<int>(result);
}

int raw_sigmask(int how, const sigset_t* wanted, sigset_t* before) noexcept {
  return static_cast<int>(-arch::syscall(SYS_rt_sigprocmask, how, wanted, before, sizeof(os::SignalSet)));
}

/// Has the kernel fill in the argument for the old state, which shows whether that can be written.
bool can_receive(os::SystemCall call, std::size_t wanted) noexcept {
  call.arguments[wanted] = 0;
  return call.arguments[wanted + 1] == 0 || pass_on(call) == 0;
}

long on_sigaction(const os::SystemCall& call) noexcept {
  const auto [signal, wanted, before, size, fifth, sixth] = call.arguments;
  if (size != sizeof(os::SignalSet) || !is_sound<KernelSigaction>(wanted)) return pass_on(call);
  const struct sigaction action = wanted != 0 ? as<KernelSigaction>(wanted)->to_libc() : KernelSigaction{}.to_libc();
  struct sigaction old{};
  if (!can_receive(call, 1) ||
      change_action(static_cast<int>(signal), wanted != 0 ? &action : nullptr, &old, raw_sigaction) != 0)
    return -1;
  if (before != 0) *as<KernelSigaction>(before) = KernelSigaction::from_libc(old);
  return 0;
}

long on_sigprocmask(const os::SystemCall& call) noexcept {
  const auto [how, wanted, before, size, fifth, sixth] = call.arguments;
  if (size != sizeof(os::SignalSet) || !is_sound<os::SignalSet>(wanted)) return pass_on(call);
  sigset_t signals{};
  sigset_t old{};
  if (wanted != 0) os::bits(signals) = os::peek<os::SignalSet>(wanted);
  if (!can_receive(call, 1)) return -1;
  const int error = change_mask(static_cast<int>(how), wanted != 0 ? &signals : nullptr, &old, raw_sigmask);
  if (error == 0 && before != 0) *as<os::SignalSet>(before) = os::bits(old);
  return libc::with_errno(-error);
}

long on_sigaltstack(const os::SystemCall& call) noexcept {
  const long wanted = call.arguments[0];
  if (!is_sound<stack_t>(wanted)) return pass_on(call);
  const stack_t stack = wanted != 0 ? *as<stack_t>(wanted) : stack_t{};
  if (!can_receive(call, 0)) return -1;
  return change_alternate_stack(wanted != 0 ? &stack : nullptr, as<stack_t>(call.arguments[1]));
}

/// Whether the call makes a process with a copy of our memory, which goes on from the call on the same stack.
bool is_like_fork(long number, long first, long second) noexcept {
  constexpr std::uint64_t keeps_us_out = CLONE_VM | CLONE_SETTLS;
  if (number == SYS_clone) return (first & keeps_us_out) == 0 && second == 0;
  if (number != sandbox::clone3_call) return arch::is_fork(number);
  struct CloneArguments {
    std::uint64_t flags, pidfd, child_tid, parent_tid, exit_signal, stack;
  };
  // CLONE_CLEAR_SIGHAND takes our handlers away.
  constexpr std::uint64_t clears_handlers = std::uint64_t{1} << 32;
  if (!state.router.has_started() || !os::is_readable(first, sizeof(CloneArguments))) return false;
  return (as<CloneArguments>(first)->flags & (keeps_us_out | clears_handlers)) == 0 &&
         as<CloneArguments>(first)->stack == 0;
}

long on_fork(const os::SystemCall& call) noexcept {
  note_fork();
  const long child = pass_on(call);
  if (child == 0) after_bare_fork();
  return child;
}

long on_rights(const os::SystemCall& call) noexcept { return change_rights(call, pass_on); }
long on_credentials(const os::SystemCall& call) noexcept { return change_credentials(call, pass_on); }

long on_execve(const os::SystemCall& call) noexcept {
  const auto& words = call.arguments;
  return exec_path(as<char>(words[0]), as<char*>(words[1]), as<char*>(words[2]));
}

long on_execveat(const os::SystemCall& call) noexcept {
  const auto& words = call.arguments;
  return exec_at(static_cast<int>(words[0]), as<char>(words[1]), as<char*>(words[2]), as<char*>(words[3]),
                 static_cast<int>(words[4]));
}

long on_prlimit(const os::SystemCall& call) noexcept {
  const auto& words = call.arguments;
  return change_limit(static_cast<pid_t>(words[0]), static_cast<int>(words[1]), as<void>(words[2]), as<void>(words[3]));
}

long on_exit_group(const os::SystemCall& call) noexcept {
  note_exit();
  return pass_on(call);
}

PassOn* hook_for(long number, long first, long second) noexcept {
  // These matter to a recording that starts later, too.
  if (number == SYS_seccomp || number == SYS_prctl) return on_rights;
  if (is_like_fork(number, first, second)) return on_fork;
  if (!state.router.has_started()) return nullptr;
  switch (number) {
    case SYS_rt_sigaction:
      return on_sigaction;
    case SYS_rt_sigprocmask:
      return on_sigprocmask;
    case SYS_sigaltstack:
      return on_sigaltstack;
    case SYS_execve:
      return on_execve;
    case SYS_execveat:
      return on_execveat;
    case SYS_prlimit64:
      return on_prlimit;
    case SYS_exit_group:
      return on_exit_group;
    case SYS_capset:
    case SYS_unshare:
    case SYS_setns:
      return on_rights;
    case SYS_setuid:
    case SYS_setreuid:
    case SYS_setresuid:
    case SYS_chroot:
    case SYS_pivot_root:
      return on_credentials;
    default:
      return nullptr;
  }
}

long run_hook(long number, long first, long second, long third, long fourth, long fifth, long sixth) noexcept {
  const os::SystemCall call{number, {first, second, third, fourth, fifth, sixth}};
  PassOn* const hook = hook_for(number, first, second);
  return (hook != nullptr ? hook : pass_on)(call);
}

}  // namespace

long pass_on(const os::SystemCall& call) noexcept {
  const auto& words = call.arguments;
  return next_syscall()(call.number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

}  // namespace profrt::process

void* profrt_route_syscall(long number, long first, long second) noexcept {
  using namespace profrt::process;
  const bool has_hook = number != SYS_futex && hook_for(number, first, second) != nullptr;
  return has_hook ? reinterpret_cast<void*>(run_hook) : reinterpret_cast<void*>(next_syscall());
}

long profrt_set_errno(long result) noexcept { return profrt::libc::with_errno(result); }
