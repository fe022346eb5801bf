#pragma once

#include <cstdint>

#include "runtime/engines/wall/task_state.h"
#include "runtime/recording/sample_stream.h"

namespace profrt::wall {

/// What all looks of one round have in common.
struct Round {
  recording::Recording& recording;
  TaskFiles& files;
  std::uint64_t period_ns;
  /// The most time between two looks at a thread that stays in one wait, and so the most of it that the file can lack.
  std::uint64_t longest_pause_ns;
  std::atomic<bool>& is_walking;
  const std::atomic<std::uint32_t>& objections;  ///< To walking.
};

/// Follows one thread's time off the processor, by looking at it now and then. A CPU clock that has not moved proves
/// that it is in the same wait, and that its stack held still during a walk. Used under the lock of the thread's entry.
class ThreadWaits {
 public:
  static constexpr format::Mode mode = format::Mode::wall;
  ThreadWaits() noexcept {}  // NOLINT(modernize-use-equals-default): that would let the large buffers be zeroed.

  /// Returns when to look again.
  [[nodiscard]] std::uint64_t look(const Round& round, threads::Thread& thread) noexcept;
  /// Writes the wait under way, up to now.
  void flush(recording::Recording& recording, const threads::Thread& thread) noexcept;

 private:
  /// The wait under way. Its stack and ids are in one chunk, so in the next it begins again.
  struct Wait {
    bool goes_on = false;
    recording::SampleFields unwritten;
    std::uint64_t written_ns = 0;
  };

  [[nodiscard]] Wait* current_wait(recording::Recording& recording) noexcept;
  void write(recording::Recording& recording) noexcept;
  void count_run_queue(const Round& round, threads::Thread& thread, std::int64_t ns) noexcept;
  void begin_wait(const Round& round, threads::Thread& thread, const TaskState& state, std::uint64_t ns) noexcept;
  [[nodiscard]] std::optional<recording::TagIds> walk(recording::Recording& recording, recording::Chunk& chunk,
                                                      const threads::Thread& thread, const TaskState& state) noexcept;

  std::uint64_t seen_ns_ = 0;
  std::uint64_t cpu_ns_ = 0;
  /// Time in which it was found ready, less the CPU time that it got. Noise can make it negative.
  std::int64_t run_queue_ns_ = 0;
  std::uint64_t next_name_ns_ = 0;
  recording::ChunkLocal<Wait> wait_;
  threads::ThreadInfo info_;
  stack::ThreadStacks stacks_;
  profrt_fiber fiber_{};
  recording::SampleStream samples_;
};

}  // namespace profrt::wall
