#pragma once

// What libc knows of the process and its threads, and has no portable way to say. Each libc's libc_names.h also defines
// these, in namespace libc:
//
//   reserved_signals          The mask of those that libc keeps for itself, and never lets a program block.
//   credentials_signal        The one by which setuid makes every other thread change its user too.
//   unblockable_signal        A reserved one whose handler takes no harm from a signal that libc did not send.
//   handles_unblockable_lazily  Whether a process may have threads, and yet no handler for that signal.
//   keys_without_allocation   pthread_setspecific may allocate memory for a key from this number up.
//   sysv_signal_flags         Those of a handler that sysv_signal installs.
//   signal_adds_to_action     Whether `signal` puts its signal in the handler's mask, and remembers siginterrupt.
//   other_signal_functions    Its own names for functions that set a handler or a mask, with spaces between.
//   LimitResource             The type of prlimit's second parameter.
//   thread_stack_floor        The other end from thread_stack_top, or 0 if libc cannot say in a signal handler.
//   set_target_thread         Fills in the thread of a sigevent, for SIGEV_THREAD_ID.
//   static_dlclose, ...       For a static program, libc's functions that our hooks displace. Each may be null.
//   has_unwind_tables         Whether libc's own code has them, so that they mark the first frame of a thread.
//   runs_late_exit_handlers   Whether `exit` calls a handler that a destructor has registered.
//   c11_attributes            What thrd_create gives pthread_create as attributes.
//   c11_no_memory_error       The error of pthread_create that thrd_create reports as thrd_nomem.
//
// And these macros:
//
//   PROFRT_SIGNAL_SAFE_TLS    The attribute of a thread_local variable that a signal handler may touch.
//   PROFRT_POPEN_HOOK         The name of popen's hook: `popen`, unless that would hide libc's from a static program.
//   PROFRT_HAS_64_NAMES       Whether functions such as setrlimit64 exist beside their plain twins.
//   PROFRT_CALLS_GMON_START   Whether each library calls __gmon_start__ before its constructors.
//
// Only some libcs declare their functions `noexcept`, so our hooks leave it out, which compilers allow with either.

#include <csignal>
#include <cstdint>

#include "libc_names.h"

namespace profrt::libc {

/// The program's `argv`, given the second argument of a constructor, which not every libc passes. Null if unknown.
[[nodiscard]] char** program_arguments(char** given_to_constructor) noexcept;
/// The stack pointer that the kernel gave the main thread, for a runtime whose constructor has not run. 0 if unknown.
[[nodiscard]] std::uintptr_t initial_stack_pointer() noexcept;
/// `environ`. Signal-safe, like the next two.
[[nodiscard]] char** environment() noexcept;
/// An address just above the outermost frame of the calling thread, which is not the main one.
[[nodiscard]] std::uintptr_t thread_stack_top() noexcept;

/// libc's sigaction, past our hook and anybody else's.
int direct_sigaction(int signal, const struct sigaction* wanted, struct sigaction* before) noexcept;

/// pthread_atfork. The handlers are dropped if the library that holds the runtime is unloaded.
void at_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept;

}  // namespace profrt::libc
