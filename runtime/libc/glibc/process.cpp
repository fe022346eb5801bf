#include "runtime/libc/process.h"

#include "runtime/arch/cpu.h"
#include "runtime/libc/functions.h"

#pragma GCC visibility push(default)
extern "C" {
extern char** __environ;
/// pthread_atfork is in libpthread before glibc 2.28.
int __register_atfork(void (*)(), void (*)(), void (*)(), void*) noexcept;
}
#pragma GCC visibility pop
extern "C" [[gnu::visibility("hidden")]] void* __dso_handle;

namespace profrt::libc {

char** program_arguments(char** given_to_constructor) noexcept { return given_to_constructor; }

std::uintptr_t initial_stack_pointer() noexcept {
  const auto* stack_end = static_cast<const std::uintptr_t*>(find_permanent_symbol("__libc_stack_end"));
  return stack_end != nullptr ? *stack_end : 0;
}

char** environment() noexcept { return __environ; }

/// A thread's control block lies at the top of its stack.
std::uintptr_t thread_stack_top() noexcept { return arch::thread_pointer(); }

int direct_sigaction(int signal, const struct sigaction* wanted, struct sigaction* before) noexcept {
  static constinit NextFunction<int(int, const struct sigaction*, struct sigaction*)> next;
  return next.get("__sigaction", nullptr, __sigaction)(signal, wanted, before);
}

void at_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept {
  __register_atfork(before, in_parent, in_child, __dso_handle);
}

}  // namespace profrt::libc
