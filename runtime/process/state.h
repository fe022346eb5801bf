#pragma once

// The runtime's global state. Nearly all of it starts as zeroed memory, so a program that is not profiled runs no
// constructor and touches next to none of it.

#include <atomic>

#include "runtime/context/suspended.h"
#include "runtime/recording/recorder.h"
#include "runtime/signals/router.h"
#include "runtime/threads/registry.h"
#include "runtime/threads/thread_local.h"

namespace profrt::process {

using threads::this_thread;

struct State {
  std::atomic<bool> has_read_environment{false};
  std::atomic<bool> is_starting_or_stopping{false};
  std::atomic<std::uint32_t> starts_held_off{0};
  bool is_prepared = false;
  bool is_before_constructors = false;  ///< The recording started before those of the libraries.
  long first_session = 0;

  signals::Router router;
  recording::Recorder recorder;
  threads::Registry threads;
  context::SuspendedContexts suspended_contexts;
  context::Pool names;
};

#pragma GCC visibility push(hidden)
extern constinit State state;
#pragma GCC visibility pop

/// Whether there is a recording, and it is not the parent's that a child of vfork or of a raw fork sees. Signal-safe.
[[nodiscard]] inline bool is_recording_here() noexcept {
  return state.recorder.is_on() && state.router.is_own_process();
}

}  // namespace profrt::process
