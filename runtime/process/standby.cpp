#include "runtime/process/standby.h"

#include <linux/futex.h>

#include <new>
#include <utility>

#include "format/standby.h"
#include "runtime/libc/functions.h"
#include "runtime/os/proc.h"
#include "runtime/process/state.h"
#include "runtime/sandbox/calls.h"
#include "runtime/sandbox/needs.h"
#include "runtime/threads/own_thread.h"

namespace profrt::process {
namespace {

using format::standby::Mailbox;
using format::standby::Outcome;
using format::standby::Request;

struct Standby {
  recording::Settings defaults;
  RecordingControls controls;
  std::atomic<bool> is_running{false};
  std::atomic<bool> should_end{false};
  std::atomic<std::uint32_t> tid{0};
  pthread_t thread{};
  sandbox::FilterSet inherited_filters = 0;
  /// Private memory at first, so that a child of a fork at any moment knows what to unmap.
  Mailbox* mailbox = nullptr;
  /// Of the recording that was asked for; 0 while there is none.
  std::atomic<std::uint64_t> run_id{0};
  std::uint64_t deadline_ns = 0;
};

constinit Standby* standby = nullptr;

bool open_mailbox() noexcept {
  constexpr unsigned allow_sealing = 2;
  constexpr unsigned fixed_size = 1 | 2 | 4;
  const long file = os::syscall(SYS_memfd_create, format::standby::file_name, allow_sealing);
  return file >= 0 && os::syscall(SYS_ftruncate, file, os::page_size()) == 0 &&
         os::syscall(SYS_fcntl, file, sandbox::add_seals, fixed_size) == 0 &&
         os::syscall(SYS_mmap, standby->mailbox, os::page_size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
                     0) > 0;
}

/// The program may have stopped that one itself, and started another.
bool is_recording_asked_for() noexcept {
  const recording::Recorder::Guard recording(state.recorder, recording::Recorder::Guard::Scope::no_file);
  return recording && recording->settings().run_id == standby->run_id;
}

void end_recording() noexcept {
  // Or the heap engine would take itself for interrupted, and not flush.
  this_thread.is_in_engine = false;
  if (is_recording_asked_for()) standby->controls.stop();
  this_thread.is_in_engine = true;
  standby->run_id = 0;
}

int carry_out(Request request) noexcept {
  standby->deadline_ns = request.duration_ns != 0 ? os::monotonic_ns() + request.duration_ns : UINT64_MAX;
  if (request.modes != 0 && request.run_id == standby->run_id && is_recording_asked_for()) return Outcome::done;
  end_recording();
  if (request.modes == 0) return Outcome::done;
  if (state.recorder.is_on()) return Outcome::records_already;

  recording::Settings settings = standby->defaults;
  settings.modes = {request.first_mode, request.modes};
  if (request.hz != 0) settings.hz = std::min(request.hz, recording::highest_hz);
  if (request.heap_sample_bytes != 0) settings.heap_sample_bytes = request.heap_sample_bytes;
  settings.run_id = request.run_id;
  request.folder.back() = '\0';
  settings.folder.clear();
  settings.folder << request.folder.data();
  state.recorder.shared.file_error = 0;
  // A child that is forked at any point from here on must know that its recording is to end.
  standby->run_id = request.run_id;
  if (standby->controls.start(settings)) return Outcome::done;
  standby->run_id = 0;
  const int error = state.recorder.shared.file_error;
  return error != 0 ? error : Outcome::refused;
}

void listen(Mailbox& mailbox) noexcept {
  mailbox.version = format::standby::version;
  std::uint64_t heard_ns = os::monotonic_ns();
  for (std::uint32_t bell = mailbox.bell; !standby->should_end;) {
    if (const std::uint32_t asked = mailbox.asked; asked != mailbox.answered) {
      mailbox.outcome = carry_out(mailbox.request);
      mailbox.answered = asked;
      heard_ns = os::monotonic_ns();
    }
    const std::uint64_t now_ns = os::monotonic_ns();
    const std::uint64_t end_ns = std::min(standby->deadline_ns, heard_ns + format::standby::lease_ns);
    if (now_ns >= end_ns) end_recording();
    const timespec timeout = os::to_timespec(end_ns - now_ns);
    if (os::syscall(SYS_futex, &mailbox.bell, FUTEX_WAIT, bell, standby->run_id != 0 ? &timeout : nullptr) == -EPERM)
      return;
    if (const std::uint32_t now = mailbox.bell; std::exchange(bell, now) != now) heard_ns = os::monotonic_ns();
  }
}

void* run(void*) noexcept {
  standby->tid = os::thread_id();
  if (threads::begin_own_thread(format::standby::thread_name, standby->inherited_filters) && open_mailbox())
    listen(*standby->mailbox);
  end_recording();
  return nullptr;
}

void drop_mailbox() noexcept {
  standby->tid = 0;
  os::release(std::exchange(standby->mailbox, nullptr), os::page_size());
}

bool start_thread() noexcept {
  // A filter that ends just the host's only thread would leave ours to keep the process alive.
  standby->inherited_filters = sandbox::filters_of_this_thread();
  if (!sandbox::can(sandbox::Need::new_thread | sandbox::Need::own_thread) ||
      !os::may_call(SYS_futex, standby, FUTEX_WAKE, 1) ||
      (standby->inherited_filters != 0 && sandbox::may_kill_a_thread(standby->inherited_filters)))
    return false;
  standby->mailbox = static_cast<Mailbox*>(os::allocate(os::page_size()));
  standby->should_end = false;
  const os::SignalsBlocked blocked;
  const int hosts_error = errno;
  const bool was_in_engine = std::exchange(this_thread.is_in_engine, true);
  standby->is_running = standby->mailbox != nullptr && libc::create_own_thread(&standby->thread, run, nullptr) == 0;
  this_thread.is_in_engine = was_in_engine;
  errno = hosts_error;
  if (!standby->is_running) drop_mailbox();
  return standby->is_running;
}

}  // namespace

bool stand_by(const recording::Settings& defaults, RecordingControls controls) noexcept {
  void* const memory = os::allocate(sizeof(Standby));
  if (memory == nullptr) return false;
  standby = new (memory) Standby{defaults, controls};
  standby->defaults.keep_ns = 0;
  standby->defaults.starts_paused = false;
  standby->defaults.was_asked_for = standby->defaults.is_late = standby->defaults.quiet = true;
  return start_thread();
}

bool end_standby() noexcept {
  if (standby == nullptr || !state.router.is_own_process() || !standby->is_running.exchange(false)) return false;
  standby->should_end = true;
  ++standby->mailbox->bell;
  os::syscall(SYS_futex, &standby->mailbox->bell, FUTEX_WAKE, 1);
  const std::uint32_t tid = libc::pthread_join(standby->thread) == 0 ? standby->tid.load() : 0;
  // The kernel counts it for a moment longer than libc does.
  for (os::Backoff backoff; tid != 0 && os::is_alive(tid) && backoff.slept_ns() < os::ns_per_second / 10;)
    backoff.sleep();
  drop_mailbox();
  return true;
}

void resume_standby() noexcept { (void)start_thread(); }

void standby_after_fork(bool may_call_libc) noexcept {
  if (standby == nullptr) return;
  standby->is_running = false;
  // Through its parent's mailbox, a child that gives up root could have root write files.
  drop_mailbox();
  // With no thread to end it, a recording would go on for ever.
  if (!(may_call_libc && start_thread()) && is_recording_asked_for()) standby->controls.stop();
}

bool is_standing_by() noexcept { return standby != nullptr && standby->is_running; }

bool is_standby_thread(std::uint32_t tid) noexcept { return standby != nullptr && standby->tid == tid; }

}  // namespace profrt::process
