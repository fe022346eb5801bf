#include "runtime/process/lifecycle.h"

#include <sys/auxv.h>

#include <cerrno>
#include <utility>

#include "runtime/libc/functions.h"
#include "runtime/libc/launcher_time.h"
#include "runtime/libc/loader.h"
#include "runtime/libc/process.h"
#include "runtime/os/scratch_stack.h"
#include "runtime/os/try_lock.h"
#include "runtime/process/copies.h"
#include "runtime/process/engines.h"
#include "runtime/process/environment.h"
#include "runtime/process/lean_tasks.h"
#include "runtime/process/signal_handlers.h"
#include "runtime/process/standby.h"
#include "runtime/process/threads.h"
#include "runtime/recording/folder.h"
#include "runtime/sandbox/probe.h"

extern "C" [[gnu::visibility("default")]] int __cxa_atexit(void (*)(void*), void*, void*) noexcept;

namespace profrt::process {
namespace {

using engines::Engine;
using recording::Recorder;
using recording::Recording;
using recording::Settings;

/// For a guard whose thread has been preempted on a crowded machine.
constexpr std::uint64_t timeout_ns = 5 * os::ns_per_second;

enum class Occasion : std::uint8_t { program_start, later };

void load_libunwind() noexcept {
  if (sandbox::can(sandbox::Need::loading_libraries)) state.recorder.shared.code.libunwind.load();
}

/// What is done once, however many recordings follow.
void prepare() noexcept {
  if (std::exchange(state.is_prepared, true)) return;
  state.first_session = os::syscall(SYS_getsid, 0);
  if (!state.is_before_constructors) load_libunwind();
  state.recorder.shared.code.lean.find();
}

void append_quoted(recording::Message& message, std::string_view word) noexcept {
  const auto is_plain = [](char letter) {
    return (letter >= '+' && letter <= ':') || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || letter == '_';
  };
  if (std::ranges::all_of(word, is_plain)) {
    message << word;
    return;
  }
  message << "'";
  for (const char& letter : word) message << (letter == '\'' ? "'\\''" : std::string_view(&letter, 1));
  message << "'";
}

void announce(Recording& recording, bool is_where_the_report_looks) noexcept {
  const recording::Chunk* const chunk = recording.existing_chunk();
  if (chunk == nullptr) return;
  const std::string_view path = (chunk->file.is_in_ring() ? recording.settings().folder : chunk->file.path()).view();
  recording::Message message;
  message << "recording to " << path;
  if (recording.settings().clock == recording::ClockChoice::automatic &&
      recording.has_reported(format::Diagnostic::perf_refused))
    message << " with the POSIX clock, since the kernel refused perf_event_open";
  message << "; read it with: profrt-report";
  if (!is_where_the_report_looks) append_quoted(message << " ", path);
  if (recording.has_reported(format::Diagnostic::malloc_not_hooked))
    message << " (but " << format::text_of(format::Diagnostic::malloc_not_hooked) << ")";
  state.recorder.shared.console.say(message.view());
}

/// Ends the recording, if there is one, and frees it. False if a thread is stuck inside it; the next start or stop then
/// tries again.
bool finish_recording() noexcept {
  for (Engine* const engine : all_engines) engine->end_own_threads();
  const os::SignalsBlocked blocked;
  const bool is_free = state.recorder.turn_off(timeout_ns) && detach_all_threads();
  if (const Recorder::Guard recording{state.recorder, Recorder::Guard::Scope::until_taken}) {
    if (is_free) for_each_engine(*recording, [&](Engine& engine) { engine.flush(*recording, nullptr); });
    recording->flush(true);
  }
  if (Recording* const recording = is_free ? state.recorder.take() : nullptr) {
    for_each_engine(*recording, [&](Engine& engine) { engine.stop(*recording); });
    recording->destroy();
  }
  return is_free;
}

bool start(Settings settings, Occasion occasion, bool is_where_the_report_looks) noexcept {
  recording::Shared& shared = state.recorder.shared;
  // A fork would take the lock for a sign that the recording is half made.
  if (state.recorder.is_on()) return false;
  std::optional<os::TryLock> lock;
  for (os::Backoff backoff;; backoff.sleep()) {
    if (!lock.emplace(state.is_starting_or_stopping, timeout_ns)) return false;
    if (state.starts_held_off == 0 || backoff.slept_ns() >= os::ns_per_second) break;
    lock.reset();
  }
  if (state.recorder.is_on() || (state.router.has_started() && !state.router.is_own_process())) return false;
  if (state.recorder.has_recording() && !finish_recording()) return false;

  fill_in_defaults(settings);
  settings.is_late = occasion == Occasion::later || !libc::is_permanent(libc::own_image());
  if (shared.code.initial_sp == 0) shared.code.initial_sp = libc::initial_stack_pointer();
  const auto launcher_ns = occasion == Occasion::program_start ? std::optional(libc::launcher_cpu_ns()) : std::nullopt;
  if (!sandbox::can(sandbox::Need::new_recording | needs_of(settings))) {
    shared.console.say(format::text_of(format::Diagnostic::sandboxed));
    return false;
  }
  watch_threads();
  start_routing_signals();
  Recording* const recording = [&] {
    const signals::FaultWindow window;
    return Recording::create(shared, settings, launcher_ns);
  }();
  if (recording == nullptr) return false;
  if (settings.starts_paused || occasion == Occasion::later) shared.is_paused = settings.starts_paused;
  prepare();
  if (!settings.is_late) follow_lean_tasks(*recording);
  for_each_engine(*recording, [&](Engine& engine) { engine.prepare(*recording); });

  os::SignalsBlocked blocked;
  attach_all_threads(*recording, blocked.mask);
  const Recorder::Guard guard(state.recorder);
  for_each_engine(*recording, [&](Engine& engine) { engine.start(*recording, true); });
  recording->keep_binaries();
  if (!settings.quiet) announce(*recording, is_where_the_report_looks);
  if (recording::Chunk* const chunk = settings.starts_paused && launcher_ns ? recording->existing_chunk() : nullptr)
    chunk->file.add(format::Total::paused_ns, os::process_cpu_ns() - *launcher_ns);
  return true;
}

bool start_as_variables_say(recording::Modes modes, std::string_view folder, Occasion occasion) noexcept {
  if (state.recorder.is_on()) return false;
  Settings settings;
  settings.modes = modes;
  read_settings(settings, folder, state.recorder.shared.console);
  return start(settings, occasion, folder.empty() && variable("PROFRT_OUT").empty());
}

/// Does now all that a later recording cannot do safely beside the host's threads.
void begin_standby() noexcept {
  recording::Console& console = state.recorder.shared.console;
  Settings defaults;
  read_settings(defaults, {}, console);
  watch_threads();
  start_routing_signals();
  prepare();
  heap_engine.hook_allocators(!libc::is_permanent(libc::own_image()));
  const auto start_as_asked = [](const Settings& settings) noexcept { return start(settings, Occasion::later, false); };
  if (!stand_by(defaults, {start_as_asked, stop}))
    console.say("PROFRT=standby could not start its thread. Leave room for one more, and allow it in seccomp filters.");
}

void restart_after_fork(bool was_changing, bool may_call_libc) noexcept {
  os::SignalsBlocked blocked;
  state.router.after_fork();
  state.recorder.shared.module_files.after_fork();
  for (Engine* const engine : all_engines) engine->after_fork();
  // One that was half started or half stopped is left as it is.
  if (was_changing || !state.recorder.is_on()) return (void)state.recorder.take();

  const Recorder::Guard recording(state.recorder);
  recording->after_fork();
  if (!sandbox::can(sandbox::Need::new_recording | needs_of(recording->settings()))) {
    recording->report(format::Diagnostic::sandboxed);
    return (void)state.recorder.take();
  }
  bind_this_thread(*recording, blocked.mask, nullptr);
  for_each_engine(*recording, [&](Engine& engine) { engine.start(*recording, may_call_libc); });
}

void become_child(std::uint32_t tid, bool may_call_libc) noexcept {
  state.starts_held_off = 0;
  const bool was_changing = state.is_starting_or_stopping.exchange(false);
  state.recorder.shared.readers.after_fork();
  state.recorder.shared.code.generated.after_fork();
  forget_other_threads(tid);
  if (state.router.has_started()) restart_after_fork(was_changing, may_call_libc);
  standby_after_fork(may_call_libc);
}

void before_fork() noexcept {
  hold_off_starts();
  note_fork();
}

void after_fork_in_child() noexcept { become_child(libc::own_thread_id(), true); }

void flush_recording(bool has_exited) noexcept {
  if (!is_recording_here()) return;
  const os::SignalsBlocked blocked;
  const Recorder::Guard recording(state.recorder);
  if (!recording) return;
  for_each_engine(*recording, [&](Engine& engine) { engine.flush(*recording, threads::attached_caller()); });
  log_last_thread_names(*recording);
  recording->flush(has_exited);
}

void finish(void*) noexcept { note_exit(); }

/// A handler that is registered while the loader runs destructors comes after all of them, if libc calls it at all.
[[gnu::destructor]] void on_unload() noexcept {
  if (state.router.has_started() && (!libc::runs_late_exit_handlers || __cxa_atexit(finish, nullptr, nullptr) != 0))
    finish(nullptr);
}

/// Keeps errno for a scope.
struct ErrnoKept {
  ~ErrnoKept() { errno = value; }
  int value = errno;
};

/// Loading a library calls malloc, which a preloaded allocator may serve only after its constructor.
void after_constructors() noexcept {
  if (!std::exchange(state.is_before_constructors, false) || !state.is_prepared) return;
  const ErrnoKept kept;
  const bool was_in_engine = std::exchange(this_thread.is_in_engine, true);
  load_libunwind();
  this_thread.is_in_engine = was_in_engine;
}

}  // namespace

void hold_off_starts() noexcept {
  ++state.starts_held_off;
  for (os::Backoff backoff; state.is_starting_or_stopping && backoff.slept_ns() < os::ns_per_second;) backoff.sleep();
}

void note_fork() noexcept {
  if (state.recorder.is_on()) cpu_engine.before_fork();
}

void allow_starts() noexcept { --state.starts_held_off; }

void start_from_environment_once() noexcept {
  if (state.has_read_environment.load(std::memory_order_relaxed) || state.has_read_environment.exchange(true)) return;
  const ErrnoKept kept;
  sandbox::inherit_filters(sandbox::filters_of_this_thread());
  if (!follow_lasting_copy()) {
    if (libc::is_permanent(libc::own_image())) watch_threads();
    libc::at_fork(before_fork, allow_starts, after_fork_in_child);
  }

  const std::string_view value = wanted_modes();
  if (means_off(value)) return;
  if (const Api& leader = elect_leader(); &leader != &own_api) return leader.start_from_environment();

  sandbox::probe_inherited_filters();
  recording::Console& console = state.recorder.shared.console;
  console.open();
  if (const std::optional<recording::Modes> modes = parse_modes(value)) {
    start_as_variables_say(*modes, {}, Occasion::program_start);
  } else if (means_standby(value)) {
    begin_standby();
  } else {
    complain(console, "PROFRT", value, "1, cpu, wall, heap, standby or 0, or a list such as cpu,heap",
             "The program runs unprofiled");
  }
}

int start_from_code(const char* mode, const char* folder) noexcept {
  // Whoever runs a set-uid program would choose where it writes, by choosing the current folder.
  if (libc::auxiliary_value(AT_SECURE) != 0 && (folder == nullptr || *folder != '/')) return -1;
  start_from_environment_once();
  const ErrnoKept kept;
  sandbox::probe_inherited_filters();
  recording::Console& console = state.recorder.shared.console;
  console.open();
  const std::optional<recording::Modes> modes =
      mode != nullptr ? parse_modes(mode) : parse_modes(variable("PROFRT")).value_or(*parse_modes("cpu"));
  if (!modes) {
    complain(console, "profrt_start's mode", mode, "cpu, wall or heap, or a list such as cpu,heap",
             "Nothing is recorded");
  }
  return modes && start_as_variables_say(*modes, folder != nullptr ? folder : "", Occasion::later) ? 0 : -1;
}

void stop() noexcept {
  if (!state.recorder.has_recording() || !state.router.is_own_process()) return;
  const ErrnoKept kept;
  if (const os::TryLock lock{state.is_starting_or_stopping, timeout_ns}; lock && state.recorder.has_recording())
    finish_recording();
}

void stop_sampling() noexcept {
  if (is_recording_here()) state.recorder.report(format::Diagnostic::sandboxed);
  stop();
}

void after_bare_fork() noexcept {
  // libc may still have the parent's tid. With nothing running, a later start puts that right.
  become_child(state.router.has_started() ? os::thread_id() : libc::own_thread_id(), false);
}

void flush() noexcept { flush_recording(false); }

void note_exit() noexcept { flush_recording(true); }

void after_failed_exec() noexcept {
  if (!is_recording_here()) return;
  const Recorder::Guard recording(state.recorder);
  if (recording::Chunk* const chunk = recording ? recording->existing_chunk() : nullptr) chunk->file.untrim();
}

void note_killed_child(std::uint32_t pid) noexcept {
  if (!is_recording_here()) return;
  const os::SignalsBlocked blocked;
  const Recorder::Guard recording(state.recorder);
  recording::Chunk* const chunk = recording && heap_engine.runs_in(*recording) ? recording->chunk() : nullptr;
  if (chunk != nullptr) chunk->log_killed_child(pid, os::monotonic_ns());
}

void before_losing_rights(std::optional<std::uint32_t> user) noexcept {
  if (!is_recording_here()) return;
  open_task_files();
  const os::SignalsBlocked blocked;
  const Recorder::Guard recording(state.recorder);
  recording::Chunk* const chunk = recording ? recording->chunk() : nullptr;
  if (chunk == nullptr) return;
  // Whoever runs a set-uid program must get nothing of its owner's.
  if (libc::auxiliary_value(AT_SECURE) != 0) user.reset();
  if (user)
    os::on_scratch_stack([&] { return recording::make_user_folder(recording->settings().folder.view(), *user), true; });
  if (user || !chunk->file.is_pinned()) chunk->file.pin(user);
  if (user) recording->turn_ring_soon();
}

void after_losing_rights() noexcept {
  const Recorder::Guard recording(state.recorder);
  if (recording::Chunk* const chunk = recording && is_recording_here() ? recording->existing_chunk() : nullptr)
    chunk->file.unpin();
}

}  // namespace profrt::process

/// Called from link/anchor.S's entry in .init_array, as often as the library was named to the linker.
extern "C" [[gnu::visibility("default")]] void profrt_on_load(int, char** given, char**) noexcept {
  char** const arguments = profrt::libc::program_arguments(given);
  profrt::recording::Shared& shared = profrt::process::state.recorder.shared;
  // The kernel put the count of arguments just below them.
  if (shared.code.initial_sp == 0 && arguments != nullptr)
    shared.code.initial_sp = reinterpret_cast<std::uintptr_t>(arguments - 1);
  // Their text lies above that, and a server's title overwrites it from its start. The program's path comes last.
  const auto path = profrt::libc::auxiliary_value(AT_EXECFN);
  const auto first = reinterpret_cast<std::uintptr_t>(arguments != nullptr ? arguments[0] : nullptr);
  if (first > shared.code.initial_sp && first < path)
    shared.title = {arguments[0], std::min<std::size_t>(path - first, 128)};
  profrt::process::start_from_environment_once();
  profrt::process::after_constructors();
}

/// Called by -lprofrt-heap before each library's constructors, whose allocations a heap profile must not miss.
extern "C" [[gnu::visibility("default")]] void profrt_before_library_starts() noexcept {
  using namespace profrt::process;
  if (state.has_read_environment.load(std::memory_order_relaxed)) return;
  const std::optional<profrt::recording::Modes> modes = parse_modes(variable("PROFRT"));
  if (!modes || !modes->has(profrt::format::Mode::heap)) return;
  state.is_before_constructors = true;
  start_from_environment_once();
}
