// The loader can hand the host libc's own functions, past our hooks. Its entry points go by their caller's address, so
// their hooks in dynamic_only.c only ask here where to go on, and jump there.

#include <dlfcn.h>

#include <cerrno>

#include "runtime/base/text.h"
#include "runtime/libc/functions.h"
#include "runtime/libc/process.h"
#include "runtime/os/dynamic_section.h"
#include "runtime/process/signal_handlers.h"

namespace profrt::process {
namespace {

/// Whether a function of this name can reset a handler, block a signal or exec.
bool is_hazard(std::string_view name) noexcept {
  constexpr const char* common_names =
      "sigaction signal bsd_signal sigset sigprocmask pthread_sigmask sighold syscall "
      "execl execle execlp execv execve execveat execvp execvpe fexecve";
  for (std::string_view rest : {common_names, libc::other_signal_functions}) {
    while (!rest.empty()) {
      if (base::take_field(rest, ' ') == name) return true;
    }
  }
  return false;
}

/// A sanitizer looks them all up, but only to pass on the calls that our hooks pass to it.
bool is_in_sanitizer(const void* caller) noexcept {
  const auto object = libc::LibraryFinder().find(reinterpret_cast<std::uintptr_t>(caller), false);
  return object && os::DynamicSection(object->image).find_symbol("__interceptor_sigaction") != nullptr;
}

/// Before glibc 2.34, a linker drops libdl if our hooks are all that the program takes from it. It then has no dlopen,
/// and so no handle but these two.
void* look_up_without_libdl(void* handle, const char* name) noexcept {
  return handle == RTLD_NEXT ? libc::find_next_symbol(name) : libc::find_symbol(name);
}

}  // namespace
}  // namespace profrt::process

using namespace profrt;
using namespace profrt::process;

#pragma GCC visibility push(default)
extern "C" {

/// Returns the next dlvsym if `has_version`, or else the next dlsym.
void* profrt_route_lookup(void* handle, const char* name, int has_version, const void* caller) {
  // Our hooks have no version, and come first in the default order.
  if ((has_version != 0 || handle != RTLD_DEFAULT) && is_hazard(name) && !is_in_sanitizer(caller)) {
    const int saved = errno;
    leave_fatal_signals();
    errno = saved;
  }
  static constinit libc::NextFunction<void*(void*, const char*)> next[2];
  const auto look_up = next[has_version].get(has_version != 0 ? "dlvsym" : "dlsym", nullptr, nullptr);
  return reinterpret_cast<void*>(look_up != nullptr ? look_up : look_up_without_libdl);
}
}
#pragma GCC visibility pop
