#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "format/spawner.h"
#include "runtime/recording/recording.h"
#include "runtime/stack/stack_capture.h"

namespace profrt::recording {

/// Makes the label that says where a task was spawned. Only a task that is sampled has it written to the file. One
/// thread uses it at a time.
class SpawnerLabel {
 public:
  SpawnerLabel() noexcept {}  // NOLINT(modernize-use-equals-default): that would let the large buffers be zeroed.

  /// The stack of the caller of `hook`, under `outer`, which is the label of the task that it runs in, if any. Every
  /// task's stack has the return address `task_entry`. The result lasts until the next call.
  [[nodiscard]] std::string_view make(Recording& recording, Chunk& chunk, stack::ThreadStacks& thread,
                                      const arch::CallFrame& hook, std::string_view outer,
                                      std::uintptr_t task_entry) noexcept;

 private:
  /// Each spawn pays for its whole walk.
  static constexpr std::size_t deepest_walk = 4096;

  void add(std::uint64_t frame) noexcept;

  std::size_t size_;
  std::array<std::uint64_t, format::spawner::most_words + 2 * deepest_walk> words_;
  stack::StackCapture stack_;
};

}  // namespace profrt::recording
