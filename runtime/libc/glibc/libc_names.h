#pragma once

// See libc/process.h.

#include <pthread.h>
#include <sys/resource.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {
int __sigaction(int, const struct sigaction*, struct sigaction*) noexcept;
int __clone(int (*)(void*), void*, int, void*, ...) noexcept;
/// A static program has it if it has dlopen.
[[gnu::weak]] int __dlclose(void*);

void* __libc_malloc(std::size_t) noexcept;
void* __libc_calloc(std::size_t, std::size_t) noexcept;
void* __libc_realloc(void*, std::size_t) noexcept;
void* __libc_memalign(std::size_t, std::size_t) noexcept;
void* __libc_valloc(std::size_t) noexcept;
void* __libc_pvalloc(std::size_t) noexcept;
void __libc_free(void*) noexcept;
}
#pragma GCC visibility pop

/// The dynamic kind of TLS can allocate.
#define PROFRT_SIGNAL_SAFE_TLS gnu::tls_model("initial-exec")
#define PROFRT_POPEN_HOOK popen
#define PROFRT_HAS_64_NAMES 1
#define PROFRT_CALLS_GMON_START 1

namespace profrt::libc {

constexpr int cancellation_signal = 32;
constexpr int credentials_signal = 33;
constexpr std::uint64_t reserved_signals = 1ULL << (cancellation_signal - 1) | 1ULL << (credentials_signal - 1);
constexpr int unblockable_signal = credentials_signal;
constexpr bool handles_unblockable_lazily = false;

constexpr bool has_unwind_tables = true;
constexpr bool runs_late_exit_handlers = true;
constexpr bool signal_adds_to_action = true;

inline const pthread_attr_t* c11_attributes() noexcept { return nullptr; }
constexpr int c11_no_memory_error = ENOMEM;

constexpr unsigned keys_without_allocation = 32;

constexpr int sysv_signal_flags = static_cast<int>(SA_RESETHAND | SA_NODEFER | SA_INTERRUPT);

constexpr const char* other_signal_functions =
    "__sigaction __libc_sigaction ssignal sysv_signal __sysv_signal sigvec sigblock sigsetmask";

constexpr std::uintptr_t thread_stack_floor() noexcept { return 0; }

using LimitResource = __rlimit_resource;

inline void set_target_thread(sigevent& event, std::uint32_t tid) noexcept {
  event._sigev_un._tid = static_cast<pid_t>(tid);
}

constexpr auto static_dlclose = __dlclose;
constexpr auto static_malloc = __libc_malloc;
constexpr auto static_calloc = __libc_calloc;
constexpr auto static_realloc = __libc_realloc;
constexpr auto static_memalign = __libc_memalign;
constexpr auto static_valloc = __libc_valloc;
constexpr auto static_pvalloc = __libc_pvalloc;
constexpr auto static_free = __libc_free;

}  // namespace profrt::libc
