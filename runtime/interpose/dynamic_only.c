// The hooks that only a dynamic program gets: the calls that can ask for a SIGEV_THREAD notification, and a few more.
//
// They are an object of their own, which libprofrt.a leaves out: in a static program they would keep the linker from
// taking libc's. It has only weak symbols, so it can be linked twice.

// A distribution's flags would have the headers rename each aio function to its twin.
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#define _GNU_SOURCE
#include "runtime/process/notifications.h"

// Each libc gives its list other qualifiers, so its declaration is put out of the way.
#define lio_listio libcs_lio_listio
#include <aio.h>
#undef lio_listio

#include <errno.h>
#include <mqueue.h>
#include <signal.h>
#include <stddef.h>
#include <sys/wait.h>
#include <time.h>

static void* find_next(void** known, const char* name) {
  void* function = __atomic_load_n(known, __ATOMIC_ACQUIRE);
  if (function == NULL) __atomic_store_n(known, function = profrt_next_notifier(name), __ATOMIC_RELEASE);
  if (function == NULL) errno = ENOSYS;
  return function;
}

#define RETURN_NEXT(name, ...)                                                \
  static void* known;                                                         \
  __typeof__(name)* const next = (__typeof__(name)*)find_next(&known, #name); \
  return next != NULL ? next(__VA_ARGS__) : -1

/// Done with profiling off too, since a timer lasts.
static struct sigevent* substitute_in_copy(const struct sigevent* event, struct sigevent* copy) {
  if (event == NULL) return NULL;
  *copy = *event;
  profrt_substitute_notification(copy, 0);
  return copy;
}

/// The event to give lio_listio. Each libc's libc_dynamic_hooks.inc defines it.
static struct sigevent* substitute_for_list(struct sigevent* event, struct sigevent* copy);

#pragma GCC visibility push(default)

// In the other files of this folder.
pid_t profrt_on_fork(void);
int profrt_on_system(const char* command);
void profrt_on_child_killed(pid_t child);
int profrt_on_sigaction(int signal, const struct sigaction* wanted, struct sigaction* before);
int profrt_is_on_alternate_stack(void);
void* profrt_route_lookup(void* handle, const char* name, int has_version, const void* caller);

// The last call must compile to a jump, since RTLD_NEXT and the scope are the caller's.
__attribute__((weak)) void* dlsym(void* handle, const char* name) {
  return ((__typeof__(dlsym)*)profrt_route_lookup(handle, name, 0, __builtin_return_address(0)))(handle, name);
}

__attribute__((weak)) pid_t _Fork(void) { return profrt_on_fork(); }
__attribute__((weak)) int system(const char* command) { return profrt_on_system(command); }

// A process that is killed cannot say when its heap went, so the one that waits for it does.
#define WAIT_HOOK(name, parameters, ...)                                        \
  __attribute__((weak)) pid_t name parameters {                                 \
    static void* known;                                                         \
    __typeof__(name)* const next = (__typeof__(name)*)find_next(&known, #name); \
    int own = 0;                                                                \
    if (status == NULL) status = &own;                                          \
    const pid_t child = next != NULL ? next(__VA_ARGS__) : -1;                  \
    if (child > 0 && WIFSIGNALED(*status)) profrt_on_child_killed(child);       \
    return child;                                                               \
  }

WAIT_HOOK(wait, (int* status), status)
WAIT_HOOK(waitpid, (pid_t which, int* status, int options), which, status, options)
WAIT_HOOK(wait3, (int* status, int options, struct rusage* usage), status, options, usage)
WAIT_HOOK(wait4, (pid_t which, int* status, int options, struct rusage* usage), which, status, options, usage)

__attribute__((weak)) int waitid(idtype_t kind, id_t which, siginfo_t* info, int options) {
  static void* known;
  __typeof__(waitid)* const next = (__typeof__(waitid)*)find_next(&known, "waitid");
  const int result = next != NULL ? next(kind, which, info, options) : -1;
  if (result == 0 && info != NULL && info->si_pid > 0 && (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED))
    profrt_on_child_killed(info->si_pid);
  return result;
}

__attribute__((weak)) int timer_create(clockid_t clock, struct sigevent* event, timer_t* timer) {
  struct sigevent copy;
  RETURN_NEXT(timer_create, clock, substitute_in_copy(event, &copy), timer);
}

__attribute__((weak)) int mq_notify(mqd_t queue, const struct sigevent* event) {
  struct sigevent copy;
  RETURN_NEXT(mq_notify, queue, substitute_in_copy(event, &copy));
}

// libc reads a request's event from the host's own block when it completes. With LIO_WAIT the list's event is ignored,
// and need not be valid.
#define AIO_HOOKS(suffix)                                                                                   \
  __attribute__((weak)) int aio_read##suffix(struct aiocb##suffix* request) {                               \
    profrt_substitute_notification(&request->aio_sigevent, 1);                                              \
    RETURN_NEXT(aio_read##suffix, request);                                                                 \
  }                                                                                                         \
  __attribute__((weak)) int aio_write##suffix(struct aiocb##suffix* request) {                              \
    profrt_substitute_notification(&request->aio_sigevent, 1);                                              \
    RETURN_NEXT(aio_write##suffix, request);                                                                \
  }                                                                                                         \
  __attribute__((weak)) int aio_fsync##suffix(int how, struct aiocb##suffix* request) {                     \
    profrt_substitute_notification(&request->aio_sigevent, 1);                                              \
    RETURN_NEXT(aio_fsync##suffix, how, request);                                                           \
  }                                                                                                         \
  __attribute__((weak)) int lio_listio##suffix(int mode, struct aiocb##suffix* const requests[], int count, \
                                               struct sigevent* event) {                                    \
    for (int index = 0; index < count; ++index) {                                                           \
      if (requests[index] != NULL) profrt_substitute_notification(&requests[index]->aio_sigevent, 1);       \
    }                                                                                                       \
    struct sigevent copy;                                                                                   \
    RETURN_NEXT(lio_listio##suffix, mode, requests, count,                                                  \
                substitute_for_list(mode == LIO_NOWAIT ? event : NULL, &copy));                             \
  }

AIO_HOOKS()

#include "libc_dynamic_hooks.inc"

#pragma GCC visibility pop
