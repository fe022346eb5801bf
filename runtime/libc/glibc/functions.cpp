#include "runtime/libc/functions.h"

#include <cerrno>

#include "runtime/libc/process.h"
#include "runtime/os/signal_set.h"

using CreateThread = int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);
using CreateKey = int(pthread_key_t*, void (*)(void*));
using Join = int(pthread_t, void**);
using SetSpecific = int(pthread_key_t, const void*);
using Sigaction = int(int, const struct sigaction*, struct sigaction*);
using Sigaltstack = int(const stack_t*, stack_t*);
using Sigmask = int(int, const sigset_t*, sigset_t*);
using Execve = int(const char*, char* const[], char* const[]);
using Spawn = int(pid_t*, const char*, const posix_spawn_file_actions_t*, const posix_spawnattr_t*, char* const[],
                  char* const[]);

/// struct xid_command: a system call for every thread to make.
struct IdCommand {
  int call;
  unsigned long ids[3];
  int threads_left;
  int error;
};

#pragma GCC visibility push(default)
extern "C" {
// In a static program, link/anchor.S has the linker take these from libc.a.
[[gnu::weak]] CreateThread __pthread_create;
[[gnu::weak]] CreateKey ___pthread_key_create;
[[gnu::weak]] Join ___pthread_join;
[[gnu::weak]] SetSpecific ___pthread_setspecific;
[[gnu::weak]] int __pthread_getcpuclockid(pthread_t, clockid_t*);
[[gnu::weak]] int __nptl_setxid(IdCommand*);
[[gnu::weak]] FILE* _IO_new_popen(const char*, const char*);
[[gnu::weak]] Execve __execvpe;
[[gnu::weak]] int __spawni(pid_t*, const char*, const posix_spawn_file_actions_t*, const posix_spawnattr_t*,
                           char* const[], char* const[], int searches);

[[gnu::weak]] CreateThread __interceptor_pthread_create;
[[gnu::weak]] Join __interceptor_pthread_join;
[[gnu::weak]] Sigaction __interceptor_sigaction;
[[gnu::weak]] Sigaltstack __interceptor_sigaltstack;
[[gnu::weak]] Sigmask __interceptor_pthread_sigmask;
[[gnu::weak]] FILE* __interceptor_popen(const char*, const char*);
[[gnu::weak]] Spawn __interceptor_posix_spawn;
[[gnu::weak]] Spawn __interceptor_posix_spawnp;
}
#pragma GCC visibility pop

namespace profrt::libc {
namespace {

int sigaltstack_by_system_call(const stack_t* wanted, stack_t* before) {
  return with_errno(arch::syscall(SYS_sigaltstack, wanted, before));
}

int sigmask_by_system_call(int how, const sigset_t* wanted, sigset_t* before) {
  const os::SignalSet signals = wanted != nullptr ? os::bits(*wanted) & ~reserved_signals : 0;
  return static_cast<int>(
      -arch::syscall(SYS_rt_sigprocmask, how, wanted != nullptr ? &signals : nullptr, before, sizeof signals));
}

int execve_by_system_call(const char* path, char* const arguments[], char* const environment[]) {
  return with_errno(arch::syscall(SYS_execve, path, arguments, environment));
}

}  // namespace

/// libc.a has setuid and its kin under no name by which the linker could be made to take them.
int change_ids_of_all_threads(int call, uid_t first, uid_t second, uid_t third) noexcept {
  IdCommand command{call, {first, second, third}, 0, 0};
  return __nptl_setxid != nullptr ? __nptl_setxid(&command) : with_errno(arch::syscall(call, first, second, third));
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) noexcept {
  static constinit NextFunction<CreateThread> next;
  CreateThread* const create = next.get("pthread_create", __interceptor_pthread_create, __pthread_create);
  return create != nullptr ? create(thread, attributes, routine, argument) : ENOSYS;
}

int pthread_key_create(pthread_key_t* key, void (*destructor)(void*)) noexcept {
  static constinit NextFunction<CreateKey> next;
  CreateKey* const create = next.get("pthread_key_create", nullptr, ___pthread_key_create);
  return create != nullptr ? create(key, destructor) : ENOSYS;
}

int pthread_setspecific(pthread_key_t key, const void* value) noexcept {
  static constinit NextFunction<SetSpecific> next;
  SetSpecific* const set = next.get("pthread_setspecific", nullptr, ___pthread_setspecific);
  return set != nullptr ? set(key, value) : ENOSYS;
}

std::uint32_t own_thread_id() noexcept {
  static constinit NextFunction<int(pthread_t, clockid_t*)> next;
  const auto get_clock = next.get("pthread_getcpuclockid", nullptr, __pthread_getcpuclockid);
  clockid_t clock = 0;
  // A thread's clock is its tid, inverted, above three bits.
  return get_clock != nullptr && get_clock(pthread_self(), &clock) == 0 ? ~(clock >> 3) : 0;
}

/// glibc gives each of its threads a list of robust mutexes.
bool has_started_thread(std::uint32_t tid) noexcept {
  void* list = nullptr;
  std::size_t size = 0;
  return os::syscall(SYS_get_robust_list, tid, &list, &size) != 0 || list != nullptr;
}

int pthread_join(pthread_t thread) noexcept {
  static constinit NextFunction<Join> next;
  Join* const join = next.get("pthread_join", __interceptor_pthread_join, ___pthread_join);
  return join != nullptr ? join(thread, nullptr) : ENOSYS;
}

int sigaction(int signal, const struct sigaction* wanted, struct sigaction* before) noexcept {
  static constinit NextFunction<Sigaction> next;
  return next.get("sigaction", __interceptor_sigaction, __sigaction)(signal, wanted, before);
}

int sigaltstack(const stack_t* wanted, stack_t* before) noexcept {
  static constinit NextFunction<Sigaltstack> next;
  return next.get("sigaltstack", __interceptor_sigaltstack, sigaltstack_by_system_call)(wanted, before);
}

int pthread_sigmask(int how, const sigset_t* wanted, sigset_t* before) noexcept {
  static constinit NextFunction<Sigmask> next;
  return next.get("pthread_sigmask", __interceptor_pthread_sigmask, sigmask_by_system_call)(how, wanted, before);
}

int execve(const char* path, char* const arguments[], char* const environment[]) noexcept {
  static constinit NextFunction<Execve> next;
  return next.get("execve", nullptr, execve_by_system_call)(path, arguments, environment);
}

int execvpe(const char* file, char* const arguments[], char* const environment[]) noexcept {
  static constinit NextFunction<Execve> next;
  Execve* const exec = next.get("execvpe", nullptr, __execvpe);
  return exec != nullptr ? exec(file, arguments, environment) : with_errno(-ENOSYS);
}

int spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
          const posix_spawnattr_t* attributes, char* const arguments[], char* const environment[],
          bool searches) noexcept {
  static constinit NextFunction<Spawn> next_by_path;
  static constinit NextFunction<Spawn> next_by_search;
  Spawn* const next = searches ? next_by_search.get("posix_spawnp", __interceptor_posix_spawnp, nullptr)
                               : next_by_path.get("posix_spawn", __interceptor_posix_spawn, nullptr);
  if (next != nullptr) return next(child, path, actions, attributes, arguments, environment);
  if (__spawni == nullptr) return ENOSYS;
  return __spawni(child, path, actions, attributes, arguments, environment, searches ? 1 : 0);
}

void add_to_childs_mask(posix_spawnattr_t& attributes, std::uint64_t signals) noexcept {
  os::bits(attributes.__ss) |= signals;
}

FILE* popen(const char* command, const char* mode) {
  static constinit NextFunction<FILE*(const char*, const char*)> next;
  if (const auto open = next.get("popen", __interceptor_popen, _IO_new_popen)) return open(command, mode);
  errno = ENOSYS;
  return nullptr;
}

int clone(int (*routine)(void*), void* stack, int flags, void* argument, pid_t* parent_tid, void* tls,
          pid_t* child_tid) noexcept {
  using Clone = int(int (*)(void*), void*, int, void*, ...) noexcept;
  static constinit NextFunction<Clone> next;
  return next.get("clone", nullptr, __clone)(routine, stack, flags, argument, parent_tid, tls, child_tid);
}

}  // namespace profrt::libc
