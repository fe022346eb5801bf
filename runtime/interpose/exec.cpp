// A new image inherits the signal mask and the ignored signals, so before exec they must be what the host believes.
// It is also the last chance to bring the profile's totals up to date.

#include <alloca.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <new>

#include "runtime/libc/functions.h"
#include "runtime/process/engines.h"
#include "runtime/process/environment.h"
#include "runtime/process/lifecycle.h"
#include "runtime/process/threads.h"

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
    return libc::with_errno(os::syscall(SYS_execveat, folder, path, arguments, environment, flags));
  }
};

int with_hosts_signals(const Exec& exec, char* const environment[]) noexcept {
  if (!state.router.has_started()) return exec(environment);
  // A thread that another has armed must be bound before it can stop its clocks.
  update_this_thread();
  threads::Thread* const thread = this_thread.thread;
  os::SignalSet real_mask = 0;
  {
    os::SignalsBlocked blocked;
    const recording::Recorder::Guard recording(state.recorder);
    if (recording && cpu_engine.runs_in(*recording) && threads::attached_caller() != nullptr &&
        state.router.is_own_process())
      cpu_engine.stop_clocks(thread->get<cpu::CpuThread>());
    real_mask = blocked.mask;
  }
  // A last sample has been let in by now, so none is left pending for the new image.
  flush();
  if (thread != nullptr) os::change_mask(SIG_SETMASK, state.router.hosts_mask(thread->mask, real_mask));
  state.router.before_exec();

  const int result = exec(environment);
  state.router.after_failed_exec();
  os::change_mask(SIG_SETMASK, real_mask);
  after_failed_exec();
  update_this_thread();
  return result;
}

/// The child takes the real mask and the really ignored signals with it.
template <typename Spawn>
int spawn_with_hosts_signals(Spawn spawn) noexcept {
  signals::Router& router = state.router;
  if (!router.has_started()) return spawn();
  const os::SignalSet real = os::current_mask();
  const threads::Thread* const thread = this_thread.thread;
  const os::SignalSet hidden = thread != nullptr ? router.hosts_mask(thread->mask, real) & ~real : 0;
  os::change_mask(SIG_BLOCK, hidden);
  router.before_exec();
  const int error = spawn();
  router.after_failed_exec();
  os::change_mask(SIG_UNBLOCK, hidden);
  return error;
}

/// After chdir, a new image with no profiled parent to learn from would put its profile in the wrong place. Only then
/// does it get a variable that the host did not give it.
[[gnu::noinline]] int exec_with_folder(char* const environment[], const Exec& exec) noexcept {
  constexpr std::string_view prefix = "PROFRT_OUT=";
  base::Text<4200>* entry = nullptr;
  if (const recording::Recorder::Guard recording{state.recorder}) {
    // A daemon's parents are gone, or soon will be, so only a file under its own pid can tie the new image to this run.
    const bool is_daemon = recording->is_forked() && os::syscall(SYS_getsid, 0) != state.first_session;
    if (is_daemon) (void)recording->chunk();
    const std::string_view folder = recording->settings().folder.view();
    if (would_lose_folder(environment, folder, !is_daemon)) {
      entry = new (alloca(sizeof *entry)) base::Text<4200>;
      *entry << prefix << folder;
    }
  }
  if (entry == nullptr) return with_hosts_signals(exec, environment);

  std::size_t count = 0;
  while (environment[count] != nullptr) ++count;
  auto** amended = static_cast<char**>(alloca((count + 2) * sizeof(char*)));
  char** end = std::remove_copy_if(environment, environment + count, amended,
                                   [&](std::string_view other) { return other.starts_with(prefix); });
  *end++ = const_cast<char*>(entry->c_str());
  *end = nullptr;
  return with_hosts_signals(exec, amended);
}

int exec_with(char* const environment[], const Exec& exec) noexcept {
  if (is_recording_here()) return exec_with_folder(environment, exec);
  return with_hosts_signals(exec, environment);
}

int exec_path(const char* path, char* const arguments[], char* const environment[]) noexcept {
  return exec_with(environment, {Exec::Lookup::path, path, arguments});
}

int exec_search(const char* file, char* const arguments[], char* const environment[] = environ) noexcept {
  return exec_with(environment, {Exec::Lookup::search, file, arguments});
}

int exec_at(int folder, const char* path, char* const arguments[], char* const environment[], int flags) noexcept {
  return exec_with(environment, {Exec::Lookup::at_folder, path, arguments, folder, flags});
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
}  // namespace profrt::process

using namespace profrt;
using namespace profrt::process;

#pragma GCC visibility push(default)
extern "C" {

[[gnu::weak]] int execve(const char* path, char* const arguments[], char* const environment[]) noexcept {
  return exec_path(path, arguments, environment);
}

[[gnu::weak]] int execv(const char* path, char* const arguments[]) noexcept {
  return exec_path(path, arguments, environ);
}

[[gnu::weak]] int execvp(const char* file, char* const arguments[]) noexcept { return exec_search(file, arguments); }

[[gnu::weak]] int execvpe(const char* file, char* const arguments[], char* const environment[]) noexcept {
  return exec_search(file, arguments, environment);
}

[[gnu::weak]] int execveat(int folder, const char* path, char* const arguments[], char* const environment[],
                           int flags) noexcept {
  return exec_at(folder, path, arguments, environment, flags);
}

[[gnu::weak]] int fexecve(int descriptor, char* const arguments[], char* const environment[]) noexcept {
  return descriptor < 0 ? libc::with_errno(-EINVAL) : exec_at(descriptor, "", arguments, environment, AT_EMPTY_PATH);
}

[[gnu::weak]] int posix_spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
                              const posix_spawnattr_t* attributes, char* const arguments[], char* const environment[]) {
  return spawn_with_hosts_signals(
      [&] { return libc::spawn(child, path, actions, attributes, arguments, environment, false); });
}

[[gnu::weak]] int posix_spawnp(pid_t* child, const char* file, const posix_spawn_file_actions_t* actions,
                               const posix_spawnattr_t* attributes, char* const arguments[],
                               char* const environment[]) {
  return spawn_with_hosts_signals(
      [&] { return libc::spawn(child, file, actions, attributes, arguments, environment, true); });
}

[[gnu::weak]] int execl(const char* path, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = with_array(first, rest, [&](char** arguments) { return exec_path(path, arguments, environ); });
  va_end(rest);
  return result;
}

[[gnu::weak]] int execle(const char* path, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result =
      with_array(first, rest, [&](char** arguments) { return exec_path(path, arguments, va_arg(rest, char**)); });
  va_end(rest);
  return result;
}

[[gnu::weak]] int execlp(const char* file, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = with_array(first, rest, [&](char** arguments) { return exec_search(file, arguments); });
  va_end(rest);
  return result;
}
}
#pragma GCC visibility pop
