// A new image inherits the signal mask and the ignored signals, so before exec they must be what the host believes.
// It is also the last chance to bring the profile's totals up to date.

#include <alloca.h>
#include <unistd.h>

#include <cstdarg>

#include "runtime/process/libc.h"
#include "runtime/process/lifecycle.h"
#include "runtime/process/threads.h"

namespace profrt::process {
namespace {

template <typename Exec>
int with_hosts_signals(Exec exec) noexcept {
  sampler::Sampler& sampler = state.sampler;
  if (!sampler.router.has_started()) return exec();
  sampler::Thread* const thread = this_thread.thread;
  sys::SignalSet real_mask = 0;
  {
    sys::SignalsBlocked blocked;
    if (thread != nullptr && sampler.router.is_own_process()) sampler.stop_clocks(*thread);
    real_mask = blocked.mask;
  }
  // A last sample has been let in by now, so none is left pending for the new image.
  wind_up();
  if (thread != nullptr) sys::change_mask(SIG_SETMASK, sampler.router.hosts_mask(thread->mask, real_mask));
  sampler.router.before_exec();

  const int result = exec();
  sampler.router.after_failed_exec();
  sys::change_mask(SIG_SETMASK, real_mask);
  update_this_thread();
  return result;
}

int exec_path(const char* path, char* const arguments[], char* const environment[]) noexcept {
  return with_hosts_signals([&] { return libc::execve(path, arguments, environment); });
}

/// libc's execvpe searches with its own execve, so this hook runs once.
int exec_search(const char* file, char* const arguments[]) noexcept {
  return with_hosts_signals([&] { return execvpe(file, arguments, environ); });
}

/// Calls `exec` with the arguments up to the null one as an array. `rest` is left after that.
template <typename Exec>
int with_array(const char* first, va_list& rest, Exec exec) noexcept {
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
