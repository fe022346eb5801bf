// A new image inherits the signal mask and the ignored signals, so before exec they must be as the host sees them.
// It is also the last chance to bring the profile's totals up to date.

#include <alloca.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <new>
#include <utility>

#include "runtime/interpose/hooks.h"
#include "runtime/libc/functions.h"
#include "runtime/libc/process.h"
#include "runtime/os/try_lock.h"
#include "runtime/process/engines.h"
#include "runtime/process/environment.h"
#include "runtime/process/lifecycle.h"
#include "runtime/process/signal_handlers.h"
#include "runtime/process/standby.h"
#include "runtime/process/threads.h"
#include "runtime/sandbox/probe.h"

namespace profrt::process {
namespace {

/// A call of one of libc's execs, lacking only its environment. No template, since every host carries this code.
struct Exec {
  enum class Lookup : std::uint8_t { path, search, at_folder };

  Lookup lookup;
  const char* path;
  char* const* arguments;
  int folder = 0;
  int flags = 0;

  int operator()(char* const environment[]) const noexcept {
    if (lookup == Lookup::path) return libc::execve(path, arguments, environment);
    // libc's execvpe searches with its own execve, so this hook runs once.
    if (lookup == Lookup::search) return libc::execvpe(path, arguments, environment);
    return libc::with_errno(arch::syscall(SYS_execveat, folder, path, arguments, environment, flags));
  }
};

/// Gives the calling thread the mask and the ignored signals that the host sees, for a new image to inherit.
class HostsSignals {
 public:
  HostsSignals() noexcept {
    if (!state.router.has_started()) return;
    hidden_ = hidden_signals();
    if (hidden_ != 0) os::change_mask(SIG_BLOCK, hidden_);
    state.router.before_exec();
  }

  /// No destructor, since cancellation unwinds through some callers and the runtime has no cleanups.
  void restore() const noexcept {
    if (!state.router.has_started()) return;
    state.router.after_failed_exec();
    if (hidden_ != 0) os::change_mask(SIG_UNBLOCK, hidden_);
  }

 private:
  os::SignalSet hidden_ = 0;
};

template <typename Start>
auto with_hosts_signals(Start start) {
  const HostsSignals signals;
  const auto result = start();
  signals.restore();
  return result;
}

/// A sample that stayed pending would end the new image.
void silence_this_thread() noexcept {
  if (!state.router.is_own_process()) return;
  // A thread that another has armed must be bound before it can stop its clocks.
  update_this_thread();
  const os::SignalsBlocked blocked;
  const recording::Recorder::Guard recording(state.recorder, recording::Recorder::Guard::Scope::no_file);
  if (recording && cpu_engine.runs_in(*recording) && threads::attached_caller() != nullptr)
    cpu_engine.stop_clocks(this_thread.thread->get<cpu::CpuThread>());
  discard_pending_samples();
}

/// Calls `start(environment)`, with `entry` in place of the variable of its name.
template <typename Start>
[[gnu::noinline]] int with_variable(char* const environment[], std::string_view entry, Start start) noexcept {
  const std::string_view prefix = base::first(entry, entry.find('=') + 1);
  std::size_t count = 0;
  while (environment[count] != nullptr) ++count;
  auto** amended = static_cast<char**>(alloca((count + 2) * sizeof(char*)));
  char** end = std::remove_copy_if(environment, environment + count, amended,
                                   [&](std::string_view other) { return other.starts_with(prefix); });
  *end++ = const_cast<char*>(entry.data());
  *end = nullptr;
  return start(amended);
}

/// A new image cannot read the filters that it inherits, and must try them. Where that would end it, it is told to
/// leave profiling off.
template <typename Start>
int with_safe_environment(char* const environment[], Start start) noexcept {
  if (sandbox::can_be_probed() || !asks_for_profile(environment)) return start(environment);
  if (is_recording_here()) state.recorder.report(format::Diagnostic::sandboxed);
  return with_variable(environment, "PROFRT=0", start);
}

/// The same for the functions of libc that take `environ` themselves. The variable is changed there while any runs.
class SafeEnviron {
 public:
  SafeEnviron() noexcept : is_needed_(!sandbox::can_be_probed()) {
    if (is_needed_) count_user(1);
  }
  /// No destructor, as above.
  void restore() const noexcept {
    if (is_needed_) count_user(-1);
  }

 private:
  [[gnu::noinline]] static void count_user(int step) noexcept {
    static constinit std::atomic<bool> is_locked{false};
    static constinit int users = 0;
    static constinit char* hosts = nullptr;
    static constinit char off[] = "PROFRT=0";
    const os::TryLock lock(is_locked, os::ns_per_second);
    users += step;
    const std::string_view name = variable("PROFRT").empty() ? "PROFRT_KEEP=" : "PROFRT=";
    for (char** entry = libc::environment(); entry != nullptr && *entry != nullptr; ++entry) {
      if (!std::string_view(*entry).starts_with(name)) continue;
      if (step > 0 && asks_for_profile(entry)) {
        if (is_recording_here()) state.recorder.report(format::Diagnostic::sandboxed);
        hosts = std::exchange(*entry, off);
      }
      if (users == 0 && *entry == off) *entry = hosts;
      return;
    }
  }

  bool is_needed_;
};

template <typename Start>
auto with_shell(Start start) {
  const SafeEnviron environment;
  const auto result = with_hosts_signals(start);
  environment.restore();
  return result;
}

int replace_image(const Exec& exec, char* const environment[]) noexcept {
  return with_safe_environment(environment, [&](char* const safe[]) {
    if (!state.router.has_started()) return exec(safe);
    const bool may_be_asked = is_standing_by() && state.router.is_own_process();
    if (may_be_asked) hold_off_starts();
    silence_this_thread();
    flush();
    const int result = with_hosts_signals([&] { return exec(safe); });
    if (may_be_asked) allow_starts();
    after_failed_exec();
    update_this_thread();
    return result;
  });
}

int spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
          const posix_spawnattr_t* attributes, char* const arguments[], char* const environment[],
          bool searches) noexcept {
  return with_safe_environment(environment, [&](char* const safe[]) {
    return with_hosts_signals([&] { return libc::spawn(child, path, actions, attributes, arguments, safe, searches); });
  });
}

/// After chdir, a new image with no profiled parent to learn from would put its profile in the wrong place. Only then
/// does it get a variable that the host did not give it.
[[gnu::noinline]] int exec_with_folder(char* const environment[], const Exec& exec) noexcept {
  base::Text<4200>* entry = nullptr;
  if (const recording::Recorder::Guard recording{state.recorder}) {
    // A daemon's parents are gone, or soon will be, so only a file under its own pid can tie the new image to this run.
    const bool is_daemon = recording->is_forked() && os::syscall(SYS_getsid, 0) != state.first_session;
    if (is_daemon) (void)recording->chunk();
    const std::string_view folder = recording->settings().folder.view();
    if (would_lose_folder(environment, folder, !is_daemon)) {
      entry = new (alloca(sizeof *entry)) base::Text<4200>;
      *entry << "PROFRT_OUT=" << folder;
    }
  }
  if (entry == nullptr) return replace_image(exec, environment);
  return with_variable(environment, entry->view(), [&](char* const amended[]) { return replace_image(exec, amended); });
}

int exec_with(char* const environment[], const Exec& exec) noexcept {
  return is_recording_here() ? exec_with_folder(environment, exec) : replace_image(exec, environment);
}

int exec_search(const char* file, char* const arguments[], char* const environment[] = environ) noexcept {
  return exec_with(environment, {Exec::Lookup::search, file, arguments});
}

/// Calls `exec` with the arguments up to the null one as an array. `rest` is left after that.
template <typename Call>
int with_array(const char* first, va_list& rest, Call exec) noexcept {
  va_list counting;
  va_copy(counting, rest);
  std::size_t count = 1;
  for (const char* argument = first; argument != nullptr; argument = va_arg(counting, const char*)) ++count;
  va_end(counting);

  auto** arguments = static_cast<char**>(alloca(count * sizeof(char*)));
  arguments[0] = const_cast<char*>(first);
  for (std::size_t i = 1; i < count; ++i) arguments[i] = va_arg(rest, char*);
  return exec(arguments);
}

}  // namespace

int exec_path(const char* path, char* const arguments[], char* const environment[]) noexcept {
  return exec_with(environment, {Exec::Lookup::path, path, arguments});
}

int exec_at(int folder, const char* path, char* const arguments[], char* const environment[], int flags) noexcept {
  return exec_with(environment, {Exec::Lookup::at_folder, path, arguments, folder, flags});
}

}  // namespace profrt::process

using namespace profrt;
using namespace profrt::process;

#pragma GCC visibility push(default)
extern "C" {

[[gnu::weak]] int execve(const char* path, char* const arguments[], char* const environment[]) {
  return exec_path(path, arguments, environment);
}

[[gnu::weak]] int execv(const char* path, char* const arguments[]) { return exec_path(path, arguments, environ); }

[[gnu::weak]] int execvp(const char* file, char* const arguments[]) { return exec_search(file, arguments); }

[[gnu::weak]] int execvpe(const char* file, char* const arguments[], char* const environment[]) {
  return exec_search(file, arguments, environment);
}

[[gnu::weak]] int execveat(int folder, const char* path, char* const arguments[], char* const environment[],
                           int flags) {
  return exec_at(folder, path, arguments, environment, flags);
}

[[gnu::weak]] int fexecve(int descriptor, char* const arguments[], char* const environment[]) {
  if (descriptor < 0) return libc::with_errno(-EINVAL);
  exec_at(descriptor, "", arguments, environment, AT_EMPTY_PATH);
  if (errno != ENOSYS) return -1;
  // As libc does under an emulator or a sandbox that lacks execveat.
  base::Text<32> path;
  return exec_path((path << "/proc/self/fd/" << static_cast<std::uint32_t>(descriptor)).c_str(), arguments,
                   environment);
}

[[gnu::weak]] int posix_spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
                              const posix_spawnattr_t* attributes, char* const arguments[], char* const environment[]) {
  return spawn(child, path, actions, attributes, arguments, environment, false);
}

[[gnu::weak]] int posix_spawnp(pid_t* child, const char* file, const posix_spawn_file_actions_t* actions,
                               const posix_spawnattr_t* attributes, char* const arguments[],
                               char* const environment[]) {
  return spawn(child, file, actions, attributes, arguments, environment, true);
}

/// What a static libc's system, popen and wordexp call. A mask that they give is made from the real one.
[[gnu::weak]] int __posix_spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
                                const posix_spawnattr_t* attributes, char* const arguments[],
                                char* const environment[]) {
  posix_spawnattr_t amended = attributes != nullptr ? *attributes : posix_spawnattr_t{};
  libc::add_to_childs_mask(amended, hidden_signals());
  return spawn(child, path, actions, &amended, arguments, environment, false);
}

// A dynamic libc's own go round the hooks above. dynamic_only.c makes the first one `system`.
int profrt_on_system(const char* command) {
  return with_shell([&] { return libc::system(command); });
}

[[gnu::weak]] FILE* PROFRT_POPEN_HOOK(const char* command, const char* mode) {
  return with_shell([&] { return libc::popen(command, mode); });
}

[[gnu::weak]] int execl(const char* path, const char* first, ...) {
  va_list rest;
  va_start(rest, first);
  const int result = with_array(first, rest, [&](char** arguments) { return exec_path(path, arguments, environ); });
  va_end(rest);
  return result;
}

[[gnu::weak]] int execle(const char* path, const char* first, ...) {
  va_list rest;
  va_start(rest, first);
  const int result =
      with_array(first, rest, [&](char** arguments) { return exec_path(path, arguments, va_arg(rest, char**)); });
  va_end(rest);
  return result;
}

[[gnu::weak]] int execlp(const char* file, const char* first, ...) {
  va_list rest;
  va_start(rest, first);
  const int result = with_array(first, rest, [&](char** arguments) { return exec_search(file, arguments); });
  va_end(rest);
  return result;
}
}
#pragma GCC visibility pop
