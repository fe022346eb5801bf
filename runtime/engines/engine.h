#pragma once

#include "runtime/os/signal_set.h"
#include "runtime/recording/recorder.h"
#include "runtime/threads/thread.h"

namespace profrt::engines {

/// One way of measuring a process. Any number run together, and write to one recording.
///
/// An engine lasts as long as the process. It keeps what it needs for a thread in its slot of the Thread, from `attach`
/// to `detach`, and must have let go of everything by the end of `stop`. Its own code, such as a handler or a hook,
/// holds a Recorder::Guard and looks at Thread::is_attached before it touches either. All but `prepare` and
/// `end_own_threads` are called with signals blocked, and those that take a Thread hold its lock or are on that thread.
class Engine {
 public:
  /// It runs in a recording that has any of `modes`.
  constexpr explicit Engine(format::ModeSet modes) noexcept : modes_(modes) {}
  [[nodiscard]] bool runs_in(const recording::Settings& settings) const noexcept {
    return (settings.modes.all & modes_) != 0;
  }
  [[nodiscard]] bool runs_in(const recording::Recording& recording) const noexcept {
    return runs_in(recording.settings());
  }

  /// Before the recording is on.
  virtual void prepare(recording::Recording&) noexcept {}
  /// The thread is the caller, or may be doing anything. Signal-safe.
  virtual void attach(recording::Recording&, threads::Thread&, bool /*is_caller*/) noexcept {}
  /// On an attached thread, once it is bound and whenever its signals may have changed. `mask` is the one that it will
  /// go on with. Signal-safe.
  virtual void resume(recording::Recording&, threads::Thread&, os::SignalSet& /*mask*/) noexcept {}
  /// Once the threads of the moment are attached. In a forked child that comes again, after `after_fork`. If libc took
  /// no part in that fork, its locks may be held for good.
  virtual void start(recording::Recording&, bool /*may_call_libc*/) noexcept {}

  /// Writes what is still in memory, because the process may be about to end. `caller` may be null. Signal-safe.
  virtual void flush(recording::Recording&, threads::Thread* /*caller*/) noexcept {}
  /// Ends any thread of its own for the rest of the recording, and returns whether it had one. There may
  /// be no recording.
  virtual bool end_own_threads() noexcept { return false; }

  enum class Occasion : std::uint8_t { thread_ends, caller_stops, other_stops };
  /// Writes the thread's last, and frees its slot.
  virtual void detach(recording::Recording&, threads::Thread&, Occasion) noexcept {}
  /// After every `detach`.
  virtual void stop(recording::Recording&) noexcept {}

  /// In the child, whether or not it was running. The slots are forgotten with no `detach`.
  virtual void after_fork() noexcept {}

 protected:
  ~Engine() = default;

 private:
  format::ModeSet modes_;
};

}  // namespace profrt::engines
