#include "runtime/process/confinement.h"

#include "runtime/os/time.h"
#include "runtime/process/engines.h"
#include "runtime/process/lifecycle.h"
#include "runtime/process/threads.h"
#include "runtime/sandbox/needs.h"
#include "runtime/sandbox/quiescence.h"

namespace profrt::process {
namespace {

using sandbox::FilterSet;
using sandbox::meets;
using sandbox::Need;
using sandbox::Reach;

bool can_go_on(FilterSet filters) noexcept {
  if ((os::pending_signals() & os::set_of(SIGBUS)) != 0 && !meets(filters, Need::pending_faults)) return false;
  const recording::Recorder::Guard recording(state.recorder, recording::Recorder::Guard::Scope::no_file);
  return !recording || meets(filters, needs_of(recording->settings()));
}

/// Clocks that an earlier filter keeps us from stopping must not reach a handler that cannot return.
void mute_leftover_clocks(bool in_all_threads) noexcept {
  const int signal = state.router.sampling_signal();
  if (signal == 0 || (os::may_call(SYS_timer_delete) && os::may_call(SYS_munmap))) return;
  if (in_all_threads && !state.router.host_handles(signal) && signals::set_disposition(signal, SIG_IGN)) return;
  os::change_mask(SIG_BLOCK, os::set_of(signal));
}

void prepare_recording(FilterSet filters, bool is_for_all_threads) noexcept {
  const bool binds_whole_host = is_for_all_threads || state.threads.count() <= 1;
  if (!can_go_on(filters)) {
    if (binds_whole_host) return stop_sampling();
    state.recorder.report(format::Diagnostic::sandboxed);
    detach_this_thread();
  }
  if (!meets(filters, Need::growing_files)) before_losing_rights();
  // Without TSYNC a thread of ours stays free. But the caller may have to wait for it, or leave it behind.
  const bool can_part = sandbox::allows(filters, {SYS_futex}) && sandbox::allows(filters, {SYS_exit_group});
  const bool keeps_own_threads = is_for_all_threads ? meets(filters, Need::own_thread) : can_part;
  if (keeps_own_threads && !(state.threads.count() <= 1 && sandbox::may_kill_a_thread(filters))) return;
  for (engines::Engine* const engine : all_engines) {
    if (engine->end_own_threads()) state.recorder.report(format::Diagnostic::sandboxed);
  }
}

void publish_own_filters() noexcept {
  if (this_thread.entry != nullptr && !sandbox::is_borrowed_thread())
    this_thread.entry->filters = sandbox::filters_of_this_thread();
}

}  // namespace

Confinement::Confinement(FilterSet filter, bool is_for_all_threads) noexcept {
  const bool has_started = state.router.has_started();
  const bool is_borrowed = has_started && !state.router.is_own_process();
  const FilterSet filters = sandbox::filters_of_this_thread() | filter;
  // The vDSO falls back on that call, and strict mode also takes the cycle counter away.
  if (!sandbox::allows(filters, {SYS_clock_gettime, {CLOCK_MONOTONIC}}) && !is_borrowed) os::distrust_fine_clock();
  if (has_started && !is_borrowed) {
    if (state.recorder.is_on()) prepare_recording(filters, is_for_all_threads);
    if (!sandbox::allows(filters, {SYS_rt_sigreturn})) mute_leftover_clocks(is_for_all_threads);
  }

  const Reach reach = is_borrowed          ? Reach::borrowed_thread
                      : is_for_all_threads ? Reach::all_threads
                                           : Reach::this_thread;
  restriction_.emplace(filter, reach);
  publish_own_filters();
  if (reach == Reach::all_threads && has_started) restriction_->run_before_it_applies(sandbox::wait_for_other_threads);
}

void Confinement::undo() const noexcept {
  restriction_->undo();
  publish_own_filters();
  update_this_thread();
}

}  // namespace profrt::process
