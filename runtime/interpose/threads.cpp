// New threads start in the runtime, which registers them.

#include "runtime/process/threads.h"

#include <utility>

#include "runtime/libc/functions.h"
#include "runtime/libc/process.h"
#include "runtime/process/lifecycle.h"

namespace profrt::process {
namespace {

/// Ends in a tail call, so that the host's stacks do not show it. Cancellation unwinds through it if not.
void* run_thread(void* argument) {
  threads::Entry& entry = *static_cast<threads::Entry*>(argument);
  void* (*const routine)(void*) = entry.start_routine;
  void* const routine_argument = std::exchange(entry.start_argument, nullptr);
  enter_new_thread(entry);
  return routine(routine_argument);
}

int create_thread(pthread_t* handle, const pthread_attr_t* attributes, void* (*routine)(void*),
                  void* argument) noexcept {
  start_from_environment_once();
  if (state.router.has_started() && !state.router.is_own_process())
    return libc::pthread_create(handle, attributes, routine, argument);

  threads::Entry* const entry = expect_thread(reinterpret_cast<std::uintptr_t>(routine));
  if (entry != nullptr) {
    entry->start_routine = routine;
    entry->start_argument = argument;
  }
  // The new thread inherits the real mask, and learns from it the virtual one.
  const os::SignalSet hidden = hidden_signals();
  if (hidden != 0) os::change_mask(SIG_BLOCK, hidden);
  const int error = entry != nullptr ? libc::pthread_create(handle, attributes, run_thread, entry)
                                     : libc::pthread_create(handle, attributes, routine, argument);
  if (hidden != 0) os::change_mask(SIG_UNBLOCK, hidden);
  if (error != 0 && entry != nullptr) cancel_expected_thread(*entry);
  return error;
}

}  // namespace
}  // namespace profrt::process

#pragma GCC visibility push(default)
extern "C" {

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*), void* argument) {
  return profrt::process::create_thread(thread, attributes, routine, argument);
}

/// libc's goes round the hook above. Its thrd_join takes the routine's result from the low half of the pointer.
[[gnu::weak]] int thrd_create(pthread_t* thread, void* (*routine)(void*), void* argument) {
  constexpr int success = 0, failure = 2, no_memory = 3;
  const int error = profrt::process::create_thread(thread, profrt::libc::c11_attributes(), routine, argument);
  return error == 0 ? success : error == profrt::libc::c11_no_memory_error ? no_memory : failure;
}
}
#pragma GCC visibility pop
