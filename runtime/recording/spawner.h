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
///
/// A spawn takes a microsecond, and the walk of a deep stack far longer. So whole walks get a small share of the time.
/// Between them only the inner end is walked, and joined to the outer end of the last whole walk. If that end has
/// changed, the program has itself gone all the way down again, and so a whole walk is in proportion.
class SpawnerLabel {
 public:
  SpawnerLabel() noexcept {}  // NOLINT(modernize-use-equals-default): that would let the large buffers be zeroed.

  /// The label of the task in which the spawner runs, if any.
  struct Outer {
    std::string_view label;
    std::uint64_t hash;
  };

  /// The stack of the caller of `hook`, under `outer`. Every
  /// task's stack has the return address `task_entry`. The result lasts until the next call.
  [[nodiscard]] std::string_view make(Recording& recording, Chunk& chunk, stack::ThreadStacks& thread,
                                      const arch::CallFrame& hook, Outer outer, std::uintptr_t task_entry) noexcept;

 private:
  static constexpr std::size_t end_frames = 64;

  /// Makes the label of a stack that was walked as far as it matters.
  void describe(const stack::StackCapture& stack, Outer outer, std::uintptr_t task_entry) noexcept;
  /// Adds the native frames from `outer_end - 1` in to `inner_end`, with the interpreted ones among them.
  void add_frames(const stack::StackCapture& stack, std::size_t outer_end, std::size_t inner_end) noexcept;
  void add(std::uint64_t frame) noexcept;
  void omit_middle() noexcept;
  [[nodiscard]] std::uint64_t word_of(std::uintptr_t address, bool is_guess) noexcept;
  [[nodiscard]] std::string_view finish() noexcept;

  // Of the current call.
  Recording* recording_;
  Chunk* chunk_;
  const modules::Module* module_;

  /// No whole walk is made before this. 0 while stacks are shallow.
  std::uint64_t rested_ns_ = 0;
  /// The outer end of the last whole walk: where it ends in the trace and in the label, and what it continued.
  struct OuterEnd {
    std::size_t frames = 0;
    std::size_t words = 0;
    std::uint64_t outer_hash = 0;
  } outer_end_;

  std::size_t size_;
  std::array<std::uint64_t, 4 * format::spawner::most_words> words_;
  stack::StackCapture whole_;
  stack::StackCapture inner_;
};

}  // namespace profrt::recording
