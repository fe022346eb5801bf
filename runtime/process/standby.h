#pragma once

// PROFRT=standby: a thread that sleeps until `profrt record -p` asks for a recording. format/standby.h has the
// protocol. Only a thread will do. A signal from the asker would interrupt the host's calls, and in a handler nothing
// could start the thread that wall-clock mode needs.

#include <cstdint>

#include "runtime/recording/settings.h"

namespace profrt::process {

/// What the thread calls to carry out a request.
struct RecordingControls {
  bool (*start)(const recording::Settings& settings) noexcept;
  void (*stop)() noexcept;
};

/// Starts the thread, and says whether it could. `defaults` are the process's variables, which it cannot safely read
/// later.
[[nodiscard]] bool stand_by(const recording::Settings& defaults, RecordingControls controls) noexcept;

/// Ends the thread, and any recording that it began. False if there was none.
bool end_standby() noexcept;
/// Starts it again, with the caller's rights and filters.
void resume_standby() noexcept;

/// In the child. If libc took no part in the fork, it can have no thread.
void standby_after_fork(bool may_call_libc) noexcept;

[[nodiscard]] bool is_standing_by() noexcept;
[[nodiscard]] bool is_standby_thread(std::uint32_t tid) noexcept;

/// Makes a call of the host's that needs a process with one thread, or that gives up rights which ours must not keep.
template <typename Call>
long without_standby(Call call) noexcept {
  const bool had_thread = end_standby();
  const long result = call();
  if (had_thread) resume_standby();
  return result;
}

}  // namespace profrt::process
