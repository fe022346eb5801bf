#include "runtime/libc/functions.h"

#include <sched.h>

#include <cerrno>

#include "runtime/libc/musl/hidden_functions.h"
#include "runtime/libc/musl/loader_list.h"
#include "runtime/libc/musl/static_spawn.h"
#include "runtime/libc/process.h"
#include "runtime/os/signal_set.h"

namespace profrt::libc {
namespace {

using Sigaction = int(int, const struct sigaction*, struct sigaction*);
using Execve = int(const char*, char* const[], char* const[]);
using Spawn = int(pid_t*, const char*, const posix_spawn_file_actions_t*, const posix_spawnattr_t*, char* const[],
                  char* const[]);

// libc.a has each of the next functions under one name only, which our hook takes. So these do what musl's do.

int static_sigaltstack(const stack_t* wanted, stack_t* before) {
  if (wanted != nullptr && (wanted->ss_flags & SS_ONSTACK) != 0) return with_errno(-EINVAL);
  return with_errno(arch::syscall(SYS_sigaltstack, wanted, before));
}

int static_sigmask(int how, const sigset_t* wanted, sigset_t* before) {
  const long result = arch::syscall(SYS_rt_sigprocmask, how, wanted, before, sizeof(os::SignalSet));
  if (result == 0 && before != nullptr) os::bits(*before) &= ~reserved_signals;
  return static_cast<int>(-result);
}

int static_execve(const char* path, char* const arguments[], char* const environment[]) {
  return with_errno(arch::syscall(SYS_execve, path, arguments, environment));
}

int static_execvpe(const char* file, char* const arguments[], char* const environment[]) {
  return with_errno(search_and_exec(file, arguments, environment));
}

struct CloneStart {
  int (*routine)(void*);
  void* argument;
  os::SignalSet mask;
};

int enter_cloned_process(void* argument) {
  const CloneStart& start = *static_cast<CloneStart*>(argument);
  __post_Fork(0);
  arch::syscall(SYS_rt_sigprocmask, SIG_SETMASK, &start.mask, nullptr, sizeof start.mask);
  return start.routine(start.argument);
}

int static_clone(int (*routine)(void*), void* stack, int flags, void* argument, pid_t* parent_tid, void* tls,
                 pid_t* child_tid) {
  // The release that began to tell libc of the child also began to refuse what libc could not follow.
  const bool tells_libc = __post_Fork != nullptr;
  if (tells_libc && (stack == nullptr || (flags & (CLONE_THREAD | CLONE_SETTLS | CLONE_CHILD_CLEARTID)) != 0))
    return with_errno(-EINVAL);
  if (!tells_libc || (flags & CLONE_VM) != 0)
    return with_errno(__clone(routine, stack, flags, argument, parent_tid, tls, child_tid));

  CloneStart start{routine, argument, 0};
  arch::syscall(SYS_rt_sigprocmask, SIG_BLOCK, &os::all_signals, &start.mask, sizeof start.mask);
  const int child = __clone(enter_cloned_process, stack, flags, &start, parent_tid, tls, child_tid);
  arch::syscall(SYS_rt_sigprocmask, SIG_SETMASK, &start.mask, nullptr, sizeof start.mask);
  return with_errno(child);
}

/// musl allows a stack of 2 KiB. That has no room for our hooks, or for the signal by which a later recording first
/// reaches the thread. Nothing if `attributes` can stay as they are.
std::optional<pthread_attr_t> with_room_for_runtime(const pthread_attr_t* attributes) {
  constexpr std::size_t room = 16 << 10;
  if (attributes == nullptr || attributes == c11_attributes()) return std::nullopt;
  void* supplied = nullptr;
  std::size_t size = 0;
  if (pthread_attr_getstack(attributes, &supplied, &size) == 0) return std::nullopt;
  pthread_attr_getstacksize(attributes, &size);
  pthread_attr_t roomier = *attributes;
  return size < 2 * room && pthread_attr_setstacksize(&roomier, size + room) == 0 ? std::optional(roomier)
                                                                                  : std::nullopt;
}

/// The runtime makes only one key.
constinit std::atomic<void (*)(void*)> key_destructor{nullptr};

/// Up to musl 1.2.3, asynchronous cancellation jumps here with whatever stack pointer the thread had. Compilers have
/// the attribute for the CPUs on which that can be misaligned.
#if __has_cpp_attribute(gnu::force_align_arg_pointer)
[[gnu::force_align_arg_pointer]]
#endif
void call_key_destructor(void* value) {
  key_destructor.load()(value);
  // A tail call would put the stack back as it was.
  asm volatile("");
}

}  // namespace

int change_ids_of_all_threads(int call, uid_t first, uid_t second, uid_t third) noexcept {
  return __setxid(call, static_cast<int>(first), static_cast<int>(second), static_cast<int>(third));
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) noexcept {
  static constinit NextFunction<decltype(__pthread_create)> next;
  const auto create = next.get("pthread_create", nullptr, __pthread_create);
  const std::optional<pthread_attr_t> roomier = with_room_for_runtime(attributes);
  return create != nullptr ? create(thread, roomier ? &*roomier : attributes, routine, argument) : ENOSYS;
}

int pthread_key_create(pthread_key_t* key, void (*destructor)(void*)) noexcept {
  key_destructor = destructor;
  return ::pthread_key_create(key, call_key_destructor);
}

int pthread_setspecific(pthread_key_t key, const void* value) noexcept { return ::pthread_setspecific(key, value); }

int pthread_join(pthread_t thread) noexcept {
  // The host may have been cancelled, and is not in a cancellation point.
  int state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
  const int error = ::pthread_join(thread, nullptr);
  pthread_setcancelstate(state, nullptr);
  return error;
}

int sigaction(int signal, const struct sigaction* wanted, struct sigaction* before) noexcept {
  static constinit NextFunction<Sigaction> next;
  return next.get("sigaction", nullptr, __sigaction)(signal, wanted, before);
}

int direct_sigaction(int signal, const struct sigaction* wanted, struct sigaction* before) noexcept {
  static constinit std::atomic<Sigaction*> known{nullptr};
  Sigaction* function = known.load(std::memory_order_relaxed);
  if (function == nullptr) {
    const link_map* const libc = libc_object();
    function = libc != nullptr ? reinterpret_cast<Sigaction*>(find_symbol_in(*libc, "sigaction")) : __sigaction;
    known.store(function, std::memory_order_relaxed);
  }
  return function(signal, wanted, before);
}

int sigaltstack(const stack_t* wanted, stack_t* before) noexcept {
  static constinit NextFunction<decltype(static_sigaltstack)> next;
  return next.get("sigaltstack", nullptr, static_sigaltstack)(wanted, before);
}

int pthread_sigmask(int how, const sigset_t* wanted, sigset_t* before) noexcept {
  static constinit NextFunction<decltype(static_sigmask)> next;
  return next.get("pthread_sigmask", nullptr, static_sigmask)(how, wanted, before);
}

int execve(const char* path, char* const arguments[], char* const environment[]) noexcept {
  static constinit NextFunction<Execve> next;
  return next.get("execve", nullptr, static_execve)(path, arguments, environment);
}

int execvpe(const char* file, char* const arguments[], char* const environment[]) noexcept {
  static constinit NextFunction<Execve> next;
  return next.get("execvpe", nullptr, static_execvpe)(file, arguments, environment);
}

int spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
          const posix_spawnattr_t* attributes, char* const arguments[], char* const environment[],
          bool searches) noexcept {
  static constinit NextFunction<Spawn> next_by_path;
  static constinit NextFunction<Spawn> next_by_search;
  Spawn* const next = searches ? next_by_search.get("posix_spawnp", nullptr, nullptr)
                               : next_by_path.get("posix_spawn", nullptr, nullptr);
  if (next != nullptr) return next(child, path, actions, attributes, arguments, environment);
  return static_spawn(child, {path, actions, attributes, arguments, environment, searches});
}

void add_to_childs_mask(posix_spawnattr_t& attributes, std::uint64_t signals) noexcept {
  os::bits(attributes.__mask) |= signals;
}

FILE* popen(const char* command, const char* mode) {
  static constinit NextFunction<FILE*(const char*, const char*)> next;
  if (const auto open = next.get("popen", nullptr, nullptr)) return open(command, mode);
  errno = ENOSYS;
  return nullptr;
}

int clone(int (*routine)(void*), void* stack, int flags, void* argument, pid_t* parent_tid, void* tls,
          pid_t* child_tid) noexcept {
  static constinit NextFunction<int(int (*)(void*), void*, int, void*, ...)> next;
  const auto start = next.get("clone", nullptr, nullptr);
  return start != nullptr ? start(routine, stack, flags, argument, parent_tid, tls, child_tid)
                          : static_clone(routine, stack, flags, argument, parent_tid, tls, child_tid);
}

}  // namespace profrt::libc
