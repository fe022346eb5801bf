#pragma once

// The threads of this process, as /proc shows them to the sampler.

#include <ucontext.h>

#include <array>
#include <cstdint>
#include <optional>

#include "format/diagnostic.h"
#include "format/wait_cause.h"
#include "runtime/threads/thread.h"

namespace profrt::wall {

struct TaskState {
  format::WaitCause cause;  ///< `run_queue` for a thread that is running, too.
  /// Of a thread that is blocked, its pc, its stack pointer and its system call's arguments: the kernel shows no
  /// others.
  std::optional<mcontext_t> registers;
  std::optional<format::Diagnostic> trouble;  ///< Why it shows not even those.
};

/// Keeps each thread's file open. That is quicker, and the only way once the process has changed user, when the kernel
/// refuses to open them. The descriptors go with the table of the one thread that uses this.
class TaskFiles {
 public:
  TaskFiles() noexcept;
  TaskFiles(const TaskFiles&) = delete;
  TaskFiles& operator=(const TaskFiles&) = delete;

  [[nodiscard]] TaskState read_state(const threads::Thread& thread) noexcept;

 private:
  struct Open {
    std::uint32_t thread_number;  ///< 0 for none.
    int descriptor;
  };

  std::size_t most_open_ = 0;
  std::array<Open, 4096> open_{};  ///< By the thread's place in the registry.
};

}  // namespace profrt::wall
