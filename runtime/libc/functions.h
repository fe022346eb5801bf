#pragma once

// The libc functions that the runtime cannot simply call: those that it replaces, and those that an older glibc keeps
// in libpthread, which the host may not link.

#include <pthread.h>
#include <spawn.h>

#include <atomic>
#include <csignal>
#include <cstdio>

#include "runtime/libc/loader.h"

namespace profrt::libc {

/// The definition that the host would have got without us, found at the first call. Signal-safe.
template <typename Function>
class NextFunction {
 public:
  /// `interceptor` is a sanitizer's, which our definition displaces when both are linked into the program.
  /// `fallback` serves a static program.
  Function* get(std::string_view name, Function* interceptor, Function* fallback) noexcept {
    Function* function = function_.load(std::memory_order_acquire);
    if (function != nullptr) return function;
    if (interceptor != nullptr && is_in_main_program()) function = interceptor;
    if (function == nullptr) function = reinterpret_cast<Function*>(find_next_symbol(name));
    if (function == nullptr) function = fallback;
    function_.store(function, std::memory_order_release);
    return function;
  }

 private:
  std::atomic<Function*> function_{nullptr};
};

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) noexcept;
/// For a thread of the runtime's own. The caller has blocked all signals, and the thread inherits that.
inline int create_own_thread(pthread_t* thread, void* (*routine)(void*), void* argument) noexcept;
/// These do nothing, and fail, in a program with no threads library.
int pthread_key_create(pthread_key_t* key, void (*destructor)(void*)) noexcept;
int pthread_setspecific(pthread_key_t key, const void* value) noexcept;

int pthread_join(pthread_t thread) noexcept;
/// The caller's tid as libc has it, with no system call. 0 if it will not say.
[[nodiscard]] std::uint32_t own_thread_id() noexcept;
/// False for a thread from a raw clone, which has no TLS of its own that a signal handler could use.
[[nodiscard]] bool has_started_thread(std::uint32_t tid) noexcept;

/// libc's own, which change every thread.
int setuid(uid_t user) noexcept;
int setreuid(uid_t real, uid_t effective) noexcept;
int setresuid(uid_t real, uid_t effective, uid_t saved) noexcept;
/// What those three come down to in a static program. `call` is the number of their system call.
int change_ids_of_all_threads(int call, uid_t first, uid_t second = 0, uid_t third = 0) noexcept;
int chroot(const char* path) noexcept;

int sigaction(int signal, const struct sigaction* wanted, struct sigaction* before) noexcept;
int sigaltstack(const stack_t* wanted, stack_t* before) noexcept;
/// Returns 0 or an error number.
int pthread_sigmask(int how, const sigset_t* wanted, sigset_t* before) noexcept;

int execve(const char* path, char* const arguments[], char* const environment[]) noexcept;
int execvpe(const char* file, char* const arguments[], char* const environment[]) noexcept;
/// posix_spawnp if `searches`, or else posix_spawn.
int spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
          const posix_spawnattr_t* attributes, char* const arguments[], char* const environment[],
          bool searches) noexcept;
/// If `attributes` give the child a mask, adds to that.
void add_to_childs_mask(posix_spawnattr_t& attributes, std::uint64_t signals) noexcept;

/// Cancellation unwinds through these two.
int system(const char* command);
FILE* popen(const char* command, const char* mode);

int clone(int (*routine)(void*), void* stack, int flags, void* argument, pid_t* parent_tid, void* tls,
          pid_t* child_tid) noexcept;
/// _Fork, which runs no atfork handler.
pid_t bare_fork() noexcept;

/// Sets errno from a system call's result, and returns what libc would.
int with_errno(long result) noexcept;

}  // namespace profrt::libc

#include "libc_own_thread.h"
