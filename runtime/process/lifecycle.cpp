#include "runtime/process/lifecycle.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#include <cerrno>
#include <utility>

#include "runtime/libc/launcher_time.h"
#include "runtime/libc/loader.h"
#include "runtime/os/try_lock.h"
#include "runtime/process/copies.h"
#include "runtime/process/environment.h"
#include "runtime/process/heap_mode.h"
#include "runtime/process/signal_handlers.h"
#include "runtime/process/threads.h"
#include "runtime/process/wall_mode.h"

extern "C" [[gnu::visibility("default")]] int __cxa_atexit(void (*)(void*), void*, void*) noexcept;

namespace profrt::process {
namespace {

using sampler::Settings;

enum class Occasion : std::uint8_t { program_start, later };

/// A library that holds the handlers must not be unloaded.
void pin_own_library() noexcept {
  const link_map* own = libc::own_object();
  if (own == nullptr || libc::is_initial_object(own)) return;
  if (const auto open = reinterpret_cast<decltype(&dlopen)>(libc::find_symbol("dlopen"))) {
    open(own->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

/// What is done once, however many recordings follow.
void prepare(const Settings& settings) noexcept {
  if (std::exchange(state.is_prepared, true)) return;
  sampler::Sampler& sampler = state.sampler;
  state.first_session = os::syscall(SYS_getsid, 0);
  pin_own_library();
  watch_threads_and_forks();
  sampler.code.libunwind.load();
  sampler.lean.find();
  sampler.permissions.find_out();
  start_routing_signals(settings.signal);
}

void append_quoted(log::Message& message, std::string_view word) noexcept {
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

void announce(bool is_where_the_report_looks, std::string_view caveat) noexcept {
  sampler::Recorder& recorder = state.sampler.recorder;
  const std::string_view path = recorder.file().path().view();
  log::Message message;
  message << "recording to " << path;
  const sampler::Thread* thread = this_thread.thread;
  if (recorder.settings().clock == sampler::ClockChoice::automatic && thread != nullptr && thread->ticks.is_running() &&
      !thread->perf.is_running()) {
    message << " with the POSIX clock, since the kernel refused perf_event_open";
  }
  message << "; read it with: profrt-report";
  if (!is_where_the_report_looks) append_quoted(message << " ", path);
  if (!caveat.empty()) message << " (but " << caveat << ")";
  recorder.console().say(message.view());
}

bool start(format::Mode mode, std::string_view folder, Occasion occasion) noexcept {
  sampler::Sampler& sampler = state.sampler;
  sampler::Recorder& recorder = sampler.recorder;
  const os::TryLock lock(state.is_starting_or_stopping, os::ns_per_second);
  if (!lock || recorder.is_on()) return false;

  const int saved_errno = errno;
  Settings settings;
  settings.mode = mode;
  read_settings(settings, folder, recorder.console());
  if (sampler.code.initial_sp == 0) {
    const auto* stack_end = static_cast<const std::uintptr_t*>(libc::find_symbol("__libc_stack_end"));
    sampler.code.initial_sp = stack_end != nullptr ? *stack_end : 0;
  }
  const auto launcher_ns = occasion == Occasion::program_start ? std::optional(libc::launcher_cpu_ns()) : std::nullopt;
  if (!recorder.begin(settings, sampler.code, launcher_ns)) return false;
  if (settings.starts_paused || occasion == Occasion::later) sampler.is_paused = settings.starts_paused;
  prepare(settings);
  {
    os::SignalsBlocked blocked;
    adopt_this_thread(blocked.mask, nullptr);
  }
  if (mode != format::Mode::heap) invite_other_threads();
  if (mode == format::Mode::wall) start_watcher();
  const std::string_view caveat = mode == format::Mode::heap ? start_heap_mode() : std::string_view();
  if (!settings.quiet) announce(folder.empty() && variable("PROFRT_OUT").empty(), caveat);
  if (settings.starts_paused && launcher_ns)
    recorder.file().add(format::Total::paused_ns, os::process_cpu_ns() - *launcher_ns);
  errno = saved_errno;
  return true;
}

/// A busy machine can run a child between ticks only. One that should have had a sample by now makes its file without,
/// so that its time shows as unsampled. Shorter ones are made up for by the weight of their siblings' samples.
void make_overdue_file() noexcept {
  sampler::Recorder& recorder = state.sampler.recorder;
  if (!recorder.is_on() || !recorder.is_forked() || state.is_heap_mode || state.sampler.is_paused) return;
  if (os::process_cpu_ns() <= std::max(recorder.tick_ns(), os::ns_per_second / recorder.settings().hz)) return;
  const os::SignalsBlocked blocked;
  const sampler::Recorder::Use makes_file(recorder);
}

void finish(void*) noexcept { note_exit(); }

/// A handler that is registered while the loader runs destructors comes after all of them.
[[gnu::destructor]] void on_unload() noexcept {
  if (state.is_prepared && __cxa_atexit(finish, nullptr, nullptr) != 0) finish(nullptr);
}

}  // namespace

void start_from_environment_once() noexcept {
  if (state.has_read_environment.load(std::memory_order_relaxed) || state.has_read_environment.exchange(true)) return;
  const std::string_view value = variable("PROFRT");
  if (means_off(value)) return;
  if (const Api& leader = elect_leader(); &leader != &own_api) return leader.start_from_environment();

  log::Console& console = state.sampler.recorder.console();
  console.open();
  if (const std::optional<format::Mode> mode = parse_mode(value)) {
    start(*mode, {}, Occasion::program_start);
  } else {
    complain(console, "PROFRT", value, "1, cpu, wall, heap or 0", "The program runs unprofiled");
  }
}

int start_from_code(const char* mode_name, const char* folder) noexcept {
  // Whoever runs a set-uid program would choose where it writes, by choosing the current folder.
  if (libc::auxiliary_value(AT_SECURE) != 0 && (folder == nullptr || *folder != '/')) return -1;
  log::Console& console = state.sampler.recorder.console();
  console.open();
  const std::optional<format::Mode> mode =
      mode_name != nullptr ? parse_mode(mode_name) : parse_mode(variable("PROFRT")).value_or(format::Mode::cpu);
  if (!mode) complain(console, "profrt_start's mode", mode_name, "cpu, wall or heap", "Nothing is recorded");
  return mode && start(*mode, folder != nullptr ? folder : "", Occasion::later) ? 0 : -1;
}

void stop() noexcept {
  const os::TryLock lock(state.is_starting_or_stopping, os::ns_per_second);
  if (!lock || !state.sampler.recorder.is_on() || !state.sampler.router.is_own_process()) return;
  stop_watcher();
  wind_up();
  state.sampler.recorder.turn_off();
  stop_heap_mode();
  state.sampler.recorder.close();
  // Other threads stop their clocks at their next signal.
  update_this_thread();
}

void note_exit() noexcept {
  if (!state.is_prepared || !state.sampler.router.is_own_process()) return;
  make_overdue_file();
  wind_up();
  if (const sampler::Recorder::Use use{state.sampler.recorder, false}) {
    state.sampler.recorder.file().set_bits(format::Total::flags, format::StateFlag::exited);
  }
}

void wind_up() noexcept {
  sampler::Sampler& sampler = state.sampler;
  if (!sampler.router.is_own_process()) return;
  const os::SignalsBlocked blocked;
  if (this_thread.thread != nullptr) sampler.settle(*this_thread.thread);
  if (state.is_heap_mode) state.heap_profiler->wind_up(sampler, this_thread.heap);
  if (state.has_watcher_thread) wall::Watcher::flush(sampler);
  if (const sampler::Recorder::Use use{sampler.recorder, false}) {
    sampler.recorder.checkpoint(os::monotonic_ns(), true);
    sampler.recorder.file().trim();
  }
}

}  // namespace profrt::process

/// Called from link/anchor.S's entry in .init_array, as often as the library was named to the linker.
extern "C" [[gnu::visibility("default")]] void profrt_on_load(int, char** arguments, char**) noexcept {
  std::uintptr_t& initial_sp = profrt::process::state.sampler.code.initial_sp;
  // The kernel put the count of arguments just below them.
  if (initial_sp == 0 && arguments != nullptr) initial_sp = reinterpret_cast<std::uintptr_t>(arguments - 1);
  profrt::process::start_from_environment_once();
}
