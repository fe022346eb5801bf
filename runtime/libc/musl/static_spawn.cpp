#include "runtime/libc/musl/static_spawn.h"

#include <alloca.h>
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <string_view>

#include "runtime/arch/system_interface.h"
#include "runtime/base/text.h"
#include "runtime/libc/musl/hidden_functions.h"
#include "runtime/os/signal_set.h"

namespace profrt::libc {
namespace {

/// An entry of a posix_spawn_file_actions_t, as every musl since 1.0 has it. The list starts with the newest.
struct FileAction {
  enum class Kind : int { close = 1, duplicate, open, change_folder, change_to_open_folder };

  const FileAction* older;
  const FileAction* newer;
  Kind kind;
  int descriptor;
  int source;
  int flags;
  mode_t mode;
  char path[1];
};

/// The child shares this with its parent, which is suspended until the child has made its exec or ended.
struct Spawning {
  const SpawnRequest& request;
  const posix_spawnattr_t& attributes;
  os::SignalSet callers_mask = 0;
  long result = 0;
};

/// These return a negative error number on failure. They call libc where the system call varies with the CPU, so that a
/// seccomp filter meets the one that it expects.
long or_error(int result) noexcept { return result < 0 ? -errno : result; }

long move_descriptor(long from, int to) noexcept {
  if (from < 0 || from == to) return from;
  const long result = or_error(dup2(static_cast<int>(from), to));
  arch::syscall(SYS_close, from);
  return result;
}

long carry_out(const FileAction& action) noexcept {
  switch (action.kind) {
    case FileAction::Kind::close:
      arch::syscall(SYS_close, action.descriptor);
      return 0;
    case FileAction::Kind::duplicate:
      return action.source != action.descriptor ? or_error(dup2(action.source, action.descriptor))
                                                : arch::syscall(SYS_fcntl, action.descriptor, F_SETFD, 0);
    case FileAction::Kind::open:
      return move_descriptor(or_error(open(action.path, action.flags, action.mode)), action.descriptor);
    case FileAction::Kind::change_folder:
      return arch::syscall(SYS_chdir, +action.path);
    case FileAction::Kind::change_to_open_folder:
      return arch::syscall(SYS_fchdir, action.descriptor);
  }
  return -ENOSYS;
}

long carry_out(const posix_spawn_file_actions_t* actions) noexcept {
  const auto* action = static_cast<const FileAction*>(actions != nullptr ? actions->__actions : nullptr);
  while (action != nullptr && action->older != nullptr) action = action->older;
  long result = 0;
  for (; action != nullptr && result >= 0; action = action->newer) result = carry_out(*action);
  return result;
}

long change_identity(const posix_spawnattr_t& attributes) noexcept {
  const auto wants = [&](int flag) { return (attributes.__flags & flag) != 0; };
  long result = wants(POSIX_SPAWN_SETSID) ? arch::syscall(SYS_setsid) : 0;
  if (result >= 0 && wants(POSIX_SPAWN_SETPGROUP)) result = arch::syscall(SYS_setpgid, 0, attributes.__pgrp);
  if (result >= 0 && wants(POSIX_SPAWN_RESETIDS)) result = arch::syscall(SYS_setgid, arch::syscall(SYS_getgid));
  if (result >= 0 && wants(POSIX_SPAWN_RESETIDS)) result = arch::syscall(SYS_setuid, arch::syscall(SYS_getuid));
  return result;
}

/// A handler would run in the parent's memory.
void drop_handlers(const posix_spawnattr_t& attributes) noexcept {
  const os::SignalSet to_reset = (attributes.__flags & POSIX_SPAWN_SETSIGDEF) != 0 ? os::bits(attributes.__def) : 0;
  for (int signal = 1; signal <= os::last_signal; ++signal) {
    arch::KernelSigaction action{};
    arch::syscall(SYS_rt_sigaction, signal, nullptr, &action, sizeof action.mask);
    if (action.handler == SIG_DFL || (action.handler == SIG_IGN && (to_reset & os::set_of(signal)) == 0)) continue;
    action.handler = SIG_DFL;
    arch::syscall(SYS_rt_sigaction, signal, &action, nullptr, sizeof action.mask);
  }
}

long become_program(const Spawning& spawning) noexcept {
  const auto& [request, attributes, callers_mask, result] = spawning;
  drop_handlers(attributes);
  if (const long error = change_identity(attributes); error < 0) return error;
  if (const long error = carry_out(request.actions); error < 0) return error;
  const os::SignalSet mask =
      (attributes.__flags & POSIX_SPAWN_SETSIGMASK) != 0 ? os::bits(attributes.__mask) : callers_mask;
  arch::syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask);
  return request.searches ? search_and_exec(request.path, request.arguments, request.environment)
                          : arch::syscall(SYS_execve, request.path, request.arguments, request.environment);
}

int run_child(void* argument) {
  Spawning& spawning = *static_cast<Spawning*>(argument);
  spawning.result = become_program(spawning);
  return 127;
}

}  // namespace

long search_and_exec(const char* file, char* const arguments[], char* const environment[]) noexcept {
  const std::string_view name = file;
  if (name.empty()) return -ENOENT;
  if (name.find('/') != std::string_view::npos) return arch::syscall(SYS_execve, file, arguments, environment);
  if (name.size() > NAME_MAX) return -ENAMETOOLONG;

  const char* const variable = std::getenv("PATH");
  std::string_view folders = variable != nullptr ? variable : "/usr/local/bin:/bin:/usr/bin";
  auto* const path = static_cast<char*>(alloca(std::min<std::size_t>(folders.size(), PATH_MAX) + name.size() + 2));
  long result = -ENOENT;
  for (bool is_last = false; !is_last;) {
    is_last = folders.find(':') == std::string_view::npos;
    const std::string_view folder = base::take_field(folders, ':');
    if (folder.size() >= PATH_MAX) continue;
    char* end = std::ranges::copy(folder, path).out;
    if (!folder.empty()) *end++ = '/';
    *std::ranges::copy(name, end).out = 0;
    const long error = arch::syscall(SYS_execve, path, arguments, environment);
    if (error != -EACCES && error != -ENOENT && error != -ENOTDIR) return error;
    if (result != -EACCES) result = error;
  }
  return result;
}

int static_spawn(pid_t* child, const SpawnRequest& request) noexcept {
  static constexpr posix_spawnattr_t defaults{};
  Spawning spawning{request, request.attributes != nullptr ? *request.attributes : defaults};
  alignas(16) char stack[PATH_MAX + NAME_MAX + 1024];

  // The child also shares this thread's notes on cancellation.
  int cancellation = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  arch::syscall(SYS_rt_sigprocmask, SIG_BLOCK, &os::all_signals, &spawning.callers_mask, sizeof(os::SignalSet));
  const int pid = __clone(run_child, std::end(stack), CLONE_VM | CLONE_VFORK | SIGCHLD, &spawning);
  if (pid > 0 && spawning.result < 0) arch::syscall(SYS_wait4, pid, nullptr, 0, nullptr);
  arch::syscall(SYS_rt_sigprocmask, SIG_SETMASK, &spawning.callers_mask, nullptr, sizeof(os::SignalSet));
  pthread_setcancelstate(cancellation, nullptr);

  const long result = pid < 0 ? pid : spawning.result;
  if (result == 0 && child != nullptr) *child = pid;
  return static_cast<int>(-result);
}

}  // namespace profrt::libc
