#include "runtime/process/threads.h"

#include <utility>

#include "runtime/libc/functions.h"
#include "runtime/libc/process.h"
#include "runtime/os/proc.h"
#include "runtime/process/engines.h"
#include "runtime/process/standby.h"
#include "runtime/sandbox/needs.h"

namespace profrt::process {
namespace {

using engines::Engine;
using recording::Recorder;
using recording::Recording;
using threads::Entry;
using threads::Thread;

/// The holder of a lock may have been preempted on a crowded machine.
constexpr std::uint64_t timeout_ns = 5 * os::ns_per_second;

/// The key whose destructor tells us of a thread's exit, plus one.
constinit std::atomic<unsigned> exit_key{0};

/// Threads that the registry lacks at a start are found in /proc, and listed as strangers, with no ThreadLocal. A
/// thread that registers or binds takes its own stranger's place. The lock is held to add, claim or drop one.
constinit std::atomic<bool> may_have_strangers{false};
constinit std::atomic<bool> strangers_lock{false};

/// How many threads were ever expected, and how many of those have since started or failed to.
constinit std::atomic<std::uint32_t> expected_threads{0};
constinit std::atomic<std::uint32_t> arrived_threads{0};

bool is_stranger(const Entry& entry) noexcept { return entry.local.load() == nullptr; }

/// These three need the entry's lock.
Thread* attach(Recording& recording, Entry& entry, bool is_caller) noexcept {
  const std::optional<sandbox::FilterSet> own = is_stranger(entry) ? std::nullopt : std::optional(entry.filters.load());
  if (!sandbox::meets(is_caller ? sandbox::filters_of_this_thread() : sandbox::filters_of_thread(own),
                      needs_of(recording.settings()))) {
    recording.report(format::Diagnostic::sandboxed);
    return nullptr;
  }
  Thread* const thread = state.threads.thread_of(entry);
  if (thread == nullptr) recording.report(format::Diagnostic::too_many_threads);
  if (thread == nullptr || thread->is_attached) return thread;
  thread->info.tid = entry.tid;
  thread->local = entry.local.load();
  thread->is_listed = false;
  entry.due_ns = 0;
  for_each_engine(recording, [&](Engine& engine) { engine.attach(recording, *thread, is_caller); });
  thread->is_attached = true;
  return thread;
}

/// The profile may know the thread only by the name that it inherited.
void log_last_name(Recording& recording, Thread& thread) noexcept {
  if (thread.info.thread_class == 0 || !thread.is_listed) return;
  const std::optional<threads::ThreadName> name =
      &thread == this_thread.thread ? threads::own_thread_name() : os::thread_name(thread.info.tid);
  recording::Chunk* const chunk = recording.existing_chunk();
  if (name && (*name)[0] != 0 && chunk != nullptr)
    chunk->log_thread_name({.number = thread.info.number, .name = *name});
}

void detach(Entry& entry, Engine::Occasion occasion) noexcept {
  Thread* const thread = entry.thread();
  if (thread == nullptr || !thread->is_attached.exchange(false)) return;
  const Recorder::Guard recording(state.recorder, Recorder::Guard::Scope::until_taken);
  for_each_engine(*recording, [&](Engine& engine) { engine.detach(*recording, *thread, occasion); });
  log_last_name(*recording, *thread);
}

/// libc ends the process when its last thread ends, and counts ours.
void end_own_threads_if_last() noexcept {
  if (!state.recorder.is_on() && !is_standing_by()) return;
  std::size_t strangers = 0;
  if (may_have_strangers) state.threads.for_each([&](const Entry& entry) { strangers += is_stranger(entry) ? 1 : 0; });
  if (state.threads.count() > strangers) return;
  end_standby();
  for (Engine* const engine : all_engines) engine->end_own_threads();
}

/// Not while the registry has the thread, since a visitor may be reading it.
void close_context() noexcept {
  if (context::ThreadContext* const context = this_thread.context.exchange(nullptr)) context->destroy(state.names);
}

void on_thread_exit(void* value) noexcept {
  // Destructors run in up to four rounds. Coming again in the third leaves the host's own to be sampled.
  if (++this_thread.destructor_rounds < 3 && libc::pthread_setspecific(exit_key - 1, value) == 0) return;
  this_thread.has_ended = true;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  this_thread.is_exit_watched = false;
  Entry* const entry = std::exchange(this_thread.entry, nullptr);
  if (entry == nullptr) return close_context();
  // After a raw fork, the clocks and the file are the parent's.
  if (state.router.has_started() && !state.router.is_own_process()) return;

  std::optional<os::SignalsBlocked> blocked;
  if (state.router.has_started()) blocked.emplace();
  if (const os::TryLock lock{entry->is_locked, UINT64_MAX}) {
    // A recording may have begun in between.
    if (!blocked && entry->has_thread) blocked.emplace();
    detach(*entry, Engine::Occasion::thread_ends);
    Thread* const bound = std::exchange(this_thread.thread, nullptr);
    if (bound != nullptr) blocked->mask = state.router.hosts_mask(bound->mask, blocked->mask);
    state.threads.remove(*entry, bound == nullptr || bound->signal_stack.uninstall());
  }
  // A thread that waits with libc's own signals blocked would hold up setuid.
  blocked.reset();
  close_context();
  end_own_threads_if_last();
}

/// False if its end would go unnoticed.
bool watch_exit(bool may_allocate) noexcept {
  const unsigned key = exit_key - 1;
  if (!this_thread.is_exit_watched && exit_key != 0 && (may_allocate || key < libc::keys_without_allocation))
    this_thread.is_exit_watched = libc::pthread_setspecific(key, &exit_key) == 0;
  return this_thread.is_exit_watched;
}

void publish(Entry& entry, std::uint32_t tid) noexcept {
  this_thread.entry = &entry;
  entry.filters = sandbox::filters_of_this_thread();
  entry.local = &this_thread;
  entry.tid = tid;
}

/// Gives the caller an entry: its stranger's, if it has one and no other. False if that must wait.
bool claim_entry(bool is_in_handler) noexcept {
  if (!may_have_strangers && this_thread.entry != nullptr && this_thread.entry->tid != 0) return true;
  const os::TryLock lock(strangers_lock, is_in_handler ? 0 : timeout_ns);
  if (!lock) return false;
  const std::uint32_t tid = os::may_call(SYS_gettid) ? os::thread_id() : libc::own_thread_id();
  Entry* stranger = nullptr;
  if (may_have_strangers) {
    state.threads.for_each([&](Entry& entry) {
      if (entry.tid == tid && is_stranger(entry)) stranger = &entry;
    });
  }
  if (stranger != nullptr) {
    const os::TryLock entry_lock(stranger->is_locked, is_in_handler ? 0 : timeout_ns);
    if (!entry_lock) return false;
    if (this_thread.entry == nullptr) {
      this_thread.entry = stranger;
      if (stranger->has_thread) stranger->memory->local = &this_thread;
    } else {
      detach(*stranger, Engine::Occasion::caller_stops);
      state.threads.remove(*stranger);
    }
  }
  Entry* const entry = this_thread.entry != nullptr ? this_thread.entry : state.threads.add(true);
  if (entry != nullptr) publish(*entry, tid);
  return entry != nullptr;
}

/// Needs the strangers' lock.
void attach_strangers(Recording& recording) noexcept {
  constexpr std::size_t most_tids = 4 << 20;
  auto* const known = static_cast<std::uint8_t*>(os::allocate(most_tids / 8));
  if (known == nullptr) return;
  state.threads.for_each([&](const Entry& entry) { known[entry.tid % most_tids / 8] |= 1 << entry.tid % 8; });
  bool has_any = false;
  os::for_each_thread([&](std::uint32_t tid) {
    const bool is_known = (known[tid % most_tids / 8] >> tid % 8 & 1) != 0;
    Entry* const entry =
        !is_known && !is_standby_thread(tid) && libc::has_started_thread(tid) ? state.threads.add(true) : nullptr;
    if (entry == nullptr) return;
    has_any = true;
    const os::TryLock lock(entry->is_locked, timeout_ns);
    entry->tid = tid;
    attach(recording, *entry, false);
  });
  os::release(known, most_tids / 8);
  may_have_strangers = has_any;
}

void register_this_thread() noexcept {
  if (this_thread.has_ended || !watch_exit(true) || this_thread.entry != nullptr) return;
  const std::uint32_t tid = state.recorder.is_on() ? 0 : libc::own_thread_id();
  if (Entry* const entry = tid != 0 ? state.threads.add(false) : nullptr) publish(*entry, tid);
  update_this_thread();
}

}  // namespace

void watch_threads() noexcept {
  if (pthread_key_t key = 0; exit_key == 0 && libc::pthread_key_create(&key, on_thread_exit) == 0) exit_key = key + 1;
  register_this_thread();
}

context::ThreadContext* open_context() noexcept {
  register_this_thread();
  context::ThreadContext* current = this_thread.context.load(std::memory_order_relaxed);
  if (current != nullptr) return current;
  context::ThreadContext* const made = context::ThreadContext::create(state.names);
  // A signal handler may have made one in between.
  if (made == nullptr || this_thread.context.compare_exchange_strong(current, made)) return made;
  made->destroy(state.names);
  return current;
}

void close_context_if_idle() noexcept {
  const context::ThreadContext* const context = this_thread.context.load(std::memory_order_relaxed);
  if (context != nullptr && this_thread.entry == nullptr && context->is_idle()) close_context();
}

Entry* expect_thread(std::uintptr_t routine) noexcept {
  const bool is_on = state.recorder.is_on();
  Entry* const entry = exit_key != 0 ? state.threads.add(is_on) : nullptr;
  if (entry == nullptr) return nullptr;
  ++expected_threads;
  entry->filters = sandbox::filters_of_this_thread();
  entry->thread_class = static_cast<std::uint16_t>(format::hash_bytes(&routine, sizeof routine, 0) % 16383 + 1);
  // By the time that the new thread runs, it may have been given its own name.
  if (Thread* const thread = is_on ? state.threads.thread_of(*entry) : nullptr)
    thread->info.inherited_name = threads::own_thread_name();
  return entry;
}

void cancel_expected_thread(Entry& entry) noexcept {
  state.threads.remove(entry);
  ++arrived_threads;
}

[[gnu::noinline]] void enter_new_thread(Entry& entry) noexcept {
  sandbox::inherit_filters(entry.filters);
  this_thread.stacks.find_top(0);
  // A signal from a start that took us for a stranger may come at any point up to here.
  Entry* expected = nullptr;
  if (!watch_exit(true) ||
      !__atomic_compare_exchange_n(&this_thread.entry, &expected, &entry, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
    return cancel_expected_thread(entry);
  entry.local = &this_thread;
  // Either a start finds this tid, or we find the recorder on.
  if (const std::uint32_t tid = libc::own_thread_id()) entry.tid = tid;
  update_this_thread();
  ++arrived_threads;
}

void open_task_files() noexcept {
  if (!wall_engine.is_running()) return;
  // A server starts its workers and changes user at once, before they have first run.
  const std::uint32_t expected = expected_threads;
  for (os::Backoff backoff;
       static_cast<std::int32_t>(arrived_threads - expected) < 0 && backoff.slept_ns() < os::ns_per_second;)
    backoff.sleep();
  wall_engine.open_task_files();
}

Thread* bind_this_thread(Recording& recording, os::SignalSet& mask, stack_t* restored) noexcept {
  const bool is_in_handler = restored != nullptr;
  Thread* thread = threads::attached_caller();
  if (thread == nullptr) {
    if (this_thread.has_ended || !claim_entry(is_in_handler)) return nullptr;
    Entry& entry = *this_thread.entry;
    // The holder is a start or a visitor. A handler need not wait for them, since the next signal will try again.
    const os::TryLock lock(entry.is_locked, is_in_handler ? 0 : timeout_ns);
    if (lock) thread = attach(recording, entry, true);
    if (thread == nullptr) return nullptr;
  }
  if (this_thread.thread == nullptr) {
    // One whose end goes unnoticed is dropped by the next start.
    watch_exit(!is_in_handler);
    if (!this_thread.stacks.bounds.has_top()) this_thread.stacks.find_top(recording.code().initial_sp);
    thread->signal_stack.install(thread->own_stack(), restored);
    thread->mask.start_from(mask);
    this_thread.thread = thread;
  }
  for_each_engine(recording, [&](Engine& engine) { engine.resume(recording, *thread, mask); });
  return thread;
}

void update_this_thread() noexcept {
  if (!state.recorder.is_on() || this_thread.has_ended) return;
  const Recorder::Guard recording(state.recorder, Recorder::Guard::Scope::no_file);
  if (!recording) return;
  Thread* const thread = threads::attached_caller();
  if (thread != nullptr && (!cpu_engine.runs_in(*recording) || cpu_engine.is_up_to_date(*thread))) return;
  if (!sandbox::can(needs_of(recording->settings())) || !state.router.is_own_process()) return;
  os::SignalsBlocked blocked;
  const signals::FaultWindow window;
  bind_this_thread(*recording, blocked.mask, nullptr);
}

os::SignalSet hidden_signals() noexcept {
  if (this_thread.thread == nullptr) return 0;
  const os::SignalSet real = os::current_mask();
  return state.router.hosts_mask(this_thread.thread->mask, real) & ~real;
}

void detach_this_thread() noexcept {
  const os::SignalsBlocked blocked;
  if (this_thread.entry == nullptr) return;
  if (const os::TryLock lock{this_thread.entry->is_locked, timeout_ns})
    detach(*this_thread.entry, Engine::Occasion::caller_stops);
}

void attach_all_threads(Recording& recording, os::SignalSet& mask) noexcept {
  // After a raw fork the caller has another tid, and its entry's neighbours are gone.
  if (this_thread.entry != nullptr) this_thread.entry->tid = os::thread_id();
  if (!this_thread.has_ended) (void)claim_entry(false);
  {
    const os::TryLock lock(strangers_lock, timeout_ns);
    may_have_strangers = true;
    state.recorder.turn_on(recording);
    state.threads.visit(timeout_ns, [&](Entry& entry) {
      if (os::is_alive(entry.tid)) {
        attach(recording, entry, &entry == this_thread.entry);
      } else {
        detach(entry, Engine::Occasion::other_stops);
        state.threads.remove(entry);
      }
    });
    attach_strangers(recording);
  }
  const Recorder::Guard guard(state.recorder);
  bind_this_thread(recording, mask, nullptr);
}

bool detach_all_threads() noexcept {
  const bool has_seen_all = state.threads.visit(timeout_ns, [&](Entry& entry) {
    detach(entry, &entry == this_thread.entry ? Engine::Occasion::caller_stops : Engine::Occasion::other_stops);
    if (is_stranger(entry)) state.threads.remove(entry);
  });
  may_have_strangers = !has_seen_all;
  return has_seen_all;
}

void log_last_thread_names(Recording& recording) noexcept {
  state.threads.visit_attached([&](Thread& thread) { log_last_name(recording, thread); });
}

void forget_other_threads(std::uint32_t tid) noexcept {
  may_have_strangers = strangers_lock = false;
  arrived_threads = expected_threads.load();
  Entry* const entry = this_thread.entry;
  state.threads.keep_only(entry);
  if (entry == nullptr) return;
  entry->tid = tid;
  entry->thread_class = 0;
  Thread* const thread = entry->thread();
  if (thread == nullptr) return;
  thread->is_attached = false;
  thread->info.thread_class = 0;
  thread->info.inherited_name = {};
  thread->run_queue_ns = 0;
}

}  // namespace profrt::process
