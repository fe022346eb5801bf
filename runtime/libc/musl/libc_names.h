#pragma once

// See libc/process.h.

#include <pthread.h>

#include <cerrno>
#include <csignal>
#include <cstdint>

/// The loader refuses static TLS in a library that dlopen loads. It has no need of it: every thread gets its share of
/// the dynamic kind during dlopen, so using that allocates nothing. In a program, the linker makes it static.
#define PROFRT_SIGNAL_SAFE_TLS gnu::tls_model("local-dynamic")
/// libc.a has popen under no other name. There it calls our posix_spawn, and so needs no hook.
#define PROFRT_POPEN_HOOK profrt_on_popen
#define PROFRT_HAS_64_NAMES 0
#define PROFRT_CALLS_GMON_START 0

namespace profrt::libc {

constexpr int timer_signal = 32;
constexpr int cancellation_signal = 33;
constexpr int credentials_signal = 34;
constexpr std::uint64_t reserved_signals =
    1ULL << (timer_signal - 1) | 1ULL << (cancellation_signal - 1) | 1ULL << (credentials_signal - 1);
/// The first pthread_cancel installs its handler, which leaves a thread that nobody has cancelled alone. The others
/// will not do: a timer's thread takes any timer_signal for an expiry, and setuid leaves credentials_signal ignored.
constexpr int unblockable_signal = cancellation_signal;
constexpr bool handles_unblockable_lazily = true;

constexpr bool has_unwind_tables = false;
constexpr bool runs_late_exit_handlers = false;
constexpr bool signal_adds_to_action = false;

/// This value starts the thread with the program's signals blocked.
inline const pthread_attr_t* c11_attributes() noexcept { return reinterpret_cast<const pthread_attr_t*>(UINTPTR_MAX); }
constexpr int c11_no_memory_error = EAGAIN;

/// Each thread is made with room for every key.
constexpr unsigned keys_without_allocation = UINT32_MAX;

/// __sysv_signal is only another name of `signal`.
constexpr int sysv_signal_flags = SA_RESTART;

constexpr const char* other_signal_functions = "__sysv_signal";

/// A host may supply a stack of 2 KiB, with no guard page between it and its other data.
[[nodiscard]] std::uintptr_t thread_stack_floor() noexcept;

using LimitResource = int;

inline void set_target_thread(sigevent& event, std::uint32_t tid) noexcept {
  event.sigev_notify_thread_id = static_cast<pid_t>(tid);
}

/// A static program's dlopen always fails, so it has no handle to close.
constexpr int (*static_dlclose)(void*) = nullptr;

}  // namespace profrt::libc
