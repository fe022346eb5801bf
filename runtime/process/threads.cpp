#include "runtime/process/threads.h"

#include "runtime/libc/functions.h"
#include "runtime/process/heap_mode.h"
#include "runtime/process/lifecycle.h"
#include "runtime/process/wall_mode.h"

extern "C" [[gnu::visibility("default")]] int __register_atfork(void (*)(), void (*)(), void (*)(), void*) noexcept;

namespace profrt::process {
namespace {

using sampler::Thread;

/// glibc allocates memory to store the value of any later key.
constexpr unsigned keys_without_allocation = 32;

void on_thread_exit(void* value) noexcept {
  Thread& thread = *static_cast<Thread*>(value);
  // Destructors run in up to four rounds. Coming again in the third leaves the host's own to be sampled.
  if (++thread.destructor_rounds < 3 && libc::pthread_setspecific(state.thread_key, value) == 0) return;

  sampler::Sampler& sampler = state.sampler;
  // After a raw fork, the clocks and the file are the parent's.
  if (!sampler.router.is_own_process()) return;
  os::SignalsBlocked blocked;
  sampler.retire(thread);
  if (state.has_watcher_thread) wall::Watcher::flush(sampler, &thread);
  blocked.mask = sampler.router.hosts_mask(thread.mask, blocked.mask);
  this_thread.thread = nullptr;
  this_thread.has_ended = true;
  sampler.threads.release(thread, thread.signal_stack.uninstall());
  // A thread that waits with libc's own signals blocked would hold up setuid.
  os::change_mask(SIG_SETMASK, blocked.mask);
  // libc ends the process when its last thread ends, and counts ours.
  if (sampler.threads.count() == 0) stop_watcher();
}

void attach(Thread& thread, os::SignalSet& mask, stack_t* restored) noexcept {
  sampler::Sampler& sampler = state.sampler;
  thread.label.tid = os::thread_id();
  thread.context = &this_thread.context;
  if (!thread.context->bounds.has_top()) thread.context->find_top(sampler.code.initial_sp);
  thread.signal_stack.install(thread.own_stack(), restored);
  // So far the real mask is the whole truth.
  thread.mask.believe(mask & signals::witness, os::all_signals & ~mask);
  this_thread.thread = &thread;
  // A thread whose end we cannot learn of keeps its memory; its timer just falls silent.
  if (restored == nullptr || state.thread_key < keys_without_allocation)
    libc::pthread_setspecific(state.thread_key, &thread);
  sampler.update_clocks(thread, mask);
  sampler.threads.mark_running(thread);
}

Thread* acquire_thread() noexcept {
  Thread* thread = state.sampler.threads.acquire();
  if (thread == nullptr) state.sampler.recorder.notice(format::Diagnostic::too_many_threads);
  return thread;
}

[[gnu::noinline]] void attach_new_thread(Thread& thread) noexcept {
  os::SignalsBlocked blocked;
  // An invitation may have come first.
  if (this_thread.thread != nullptr) return state.sampler.threads.release(thread);
  attach(thread, blocked.mask, nullptr);
}

/// Ends in a tail call, so that the host's stacks do not show it. Cancellation unwinds through it if not.
void* run_thread(void* argument) {
  Thread& thread = *static_cast<Thread*>(argument);
  void* (*const routine)(void*) = thread.start_routine;
  void* const routine_argument = thread.start_argument;
  attach_new_thread(thread);
  return routine(routine_argument);
}

void after_fork_in_child() noexcept {
  os::SignalsBlocked blocked;
  state.is_starting_or_stopping = false;
  state.sampler.after_fork(this_thread.thread);
  if (this_thread.thread != nullptr) {
    state.sampler.update_clocks(*this_thread.thread, blocked.mask);
  } else if (state.sampler.recorder.is_on()) {
    adopt_this_thread(blocked.mask, nullptr);
  }
  restart_heap_mode_after_fork();
  restart_watcher_after_fork();
}

/// An invitation would stay pending, for the thread to find.
bool really_blocks(std::uint32_t tid, int signal) noexcept {
  base::Text<64> path;
  bool blocks = true;
  os::File((path << "/proc/self/task/" << tid << "/status").c_str()).for_each_field('\n', [&](std::string_view line) {
    if (base::take_field(line, '\t') != "SigBlk:") return true;
    const os::SignalSet mask = base::parse_number(line, 16).value_or(0);
    // Only libc and we block signal 32, for a moment, as a thread starts.
    blocks = (mask & os::set_of(signal)) != 0 && (mask & os::set_of(32)) == 0;
    return false;
  });
  return blocks;
}

int create_thread(pthread_t* handle, const pthread_attr_t* attributes, void* (*routine)(void*),
                  void* argument) noexcept {
  start_from_environment_once();
  sampler::Sampler& sampler = state.sampler;
  if (!sampler.router.has_started() || !sampler.router.is_own_process()) {
    return libc::pthread_create(handle, attributes, routine, argument);
  }

  Thread* const thread = sampler.recorder.is_on() ? acquire_thread() : nullptr;
  if (thread != nullptr) {
    thread->start_routine = routine;
    thread->start_argument = argument;
    // By the time that the new thread runs, it may have been given its own.
    thread->label.inherited_name = sampler::own_thread_name();
    thread->label.origin = static_cast<std::uint32_t>(format::hash_bytes(&routine, sizeof routine, 0) % 16383 + 1);
  }
  // The new thread inherits the real mask, and learns from it what the host believes.
  const os::SignalSet real = os::current_mask();
  const os::SignalSet hidden =
      this_thread.thread != nullptr ? sampler.router.hosts_mask(this_thread.thread->mask, real) & ~real : 0;
  if (hidden != 0) os::change_mask(SIG_BLOCK, hidden);
  const int error = thread != nullptr ? libc::pthread_create(handle, attributes, run_thread, thread)
                                      : libc::pthread_create(handle, attributes, routine, argument);
  if (hidden != 0) os::change_mask(SIG_UNBLOCK, hidden);
  if (error != 0 && thread != nullptr) sampler.threads.release(*thread);
  return error;
}

}  // namespace

void watch_threads_and_forks() noexcept {
  if (libc::pthread_key_create(&state.thread_key, on_thread_exit) != 0) state.thread_key = ~0U;
  __register_atfork(nullptr, nullptr, after_fork_in_child, nullptr);
}

void adopt_this_thread(os::SignalSet& mask, stack_t* restored) noexcept {
  if (this_thread.thread != nullptr) return state.sampler.update_clocks(*this_thread.thread, mask);
  if (this_thread.has_ended || !state.sampler.recorder.is_on()) return;
  if (Thread* thread = acquire_thread()) attach(*thread, mask, restored);
}

void invite_other_threads() noexcept {
  const int signal = state.sampler.router.sampling_signal();
  const std::uint32_t own = os::thread_id();
  if (!state.sampler.permissions.allows_ticks()) return;
  os::for_each_thread([&](std::uint32_t tid) {
    if (tid != own && !really_blocks(tid, signal))
      (void)sampler::TickClock().start(tid, signal, &state.thread_key, 1, 0);
  });
}

bool is_invitation(const siginfo_t& info) noexcept {
  return info.si_code == SI_TIMER && info.si_ptr == &state.thread_key;
}

void update_this_thread() noexcept {
  Thread* const thread = this_thread.thread;
  if (thread == nullptr || state.sampler.is_up_to_date(*thread) || !state.sampler.router.is_own_process()) return;
  os::SignalsBlocked blocked;
  state.sampler.update_clocks(*thread, blocked.mask);
}

}  // namespace profrt::process

#pragma GCC visibility push(default)
extern "C" {

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) noexcept {
  return profrt::process::create_thread(thread, attributes, routine, argument);
}

/// libc's goes round the hook above. Its thrd_join takes the routine's result from the low half of the pointer.
[[gnu::weak]] int thrd_create(pthread_t* thread, void* (*routine)(void*), void* argument) noexcept {
  constexpr int success = 0, failure = 2, no_memory = 3;
  const int error = profrt::process::create_thread(thread, nullptr, routine, argument);
  return error == 0 ? success : error == ENOMEM ? no_memory : failure;
}
}
#pragma GCC visibility pop
