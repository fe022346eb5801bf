#pragma once

// A thread's way through the runtime:
//
//   registered   The registry has it, from its start to its end. That takes no system call.
//   attached     A recording's engines have state for it, and its clocks run. Any thread can do that for it.
//   bound        It has our alternate stack and a virtual signal mask, from then until its end. Only it can do that.

#include <csignal>

#include "runtime/process/state.h"

namespace profrt::process {

/// Asks libc to tell us of thread exits, and registers the caller. Only for a copy of the runtime that will never be
/// unloaded, since an exit may be under way at any moment. Once is enough.
void watch_threads() noexcept;

/// The caller's context, made if need be. It also takes on a thread that our pthread_create did not start.
[[nodiscard]] context::ThreadContext* open_context() noexcept;
/// For a thread whose end will go unnoticed.
void close_context_if_idle() noexcept;

/// The steps of starting a thread. The first returns null if the thread is to start unregistered.
[[nodiscard]] threads::Entry* expect_thread(std::uintptr_t routine) noexcept;
void enter_new_thread(threads::Entry& entry) noexcept;
void cancel_expected_thread(threads::Entry& entry) noexcept;

/// For a process that is about to lose the right to open its threads' files in /proc. Signal-safe.
void open_task_files() noexcept;

/// Attaches and binds the calling thread as far as it is not, and resumes its engines. Needs signals blocked; `mask` is
/// the one that it will go on with. In a signal handler, `restored` is the alternate stack that sigreturn will install.
/// Returns null if it is not attached. Signal-safe.
threads::Thread* bind_this_thread(recording::Recording& recording, os::SignalSet& mask, stack_t* restored) noexcept;
/// The same, if there is a recording and anything is out of date. Signal-safe.
void update_this_thread() noexcept;
/// The signals that the host sees as blocked in the calling thread, although they are not. Signal-safe.
[[nodiscard]] os::SignalSet hidden_signals() noexcept;
/// For a thread that is about to lose what the recording needs of it.
void detach_this_thread() noexcept;

/// Turns the recorder on, and attaches every thread of the process. Needs signals blocked, as do the rest.
void attach_all_threads(recording::Recording& recording, os::SignalSet& mask) noexcept;
/// Once the recorder is off. False if some thread could not be detached yet.
[[nodiscard]] bool detach_all_threads() noexcept;
/// Notes the name that each thread has by now. Signal-safe.
void log_last_thread_names(recording::Recording& recording) noexcept;

/// In the child, whose one thread is now `tid`. Makes no system call.
void forget_other_threads(std::uint32_t tid) noexcept;

}  // namespace profrt::process
