#pragma once

#include <cstdint>
#include <utility>

#include "runtime/recording/recording.h"
#include "runtime/stack/stack_capture.h"

namespace profrt::recording {

struct SampleFields {
  std::uint32_t flags = 0;    ///< Of format::SampleFlag.
  std::uint64_t time_ns = 0;  ///< CLOCK_MONOTONIC.
  std::uint64_t weight_ns = 0;
  TagIds tags;
};

/// A series of one thread's samples, each written as its difference from the one before. Signal-safe.
class SampleStream {
 public:
  /// Must be followed by a `write` to the same chunk, or a `forget`.
  void take_stack(Recording& recording, Chunk& chunk, stack::ThreadStacks& thread, const mcontext_t& start,
                  bool is_other_thread = false) noexcept;

  [[nodiscard]] const stack::StackCapture& last_stack() const noexcept { return stack_; }

  /// Whether a sample with the flag `repeated` may be written.
  [[nodiscard]] bool can_repeat(const Chunk& chunk) noexcept { return written_.in(chunk).has_stack; }

  /// Writes a sample with the stack last taken, or counts it as dropped. A repeated stack keeps its region and labels,
  /// since it may never have run under the new ones.
  void write(Recording& recording, Chunk& chunk, const threads::ThreadInfo& thread,
             const SampleFields& fields) noexcept;
  void forget(const Chunk& chunk) noexcept { written_.in(chunk).has_stack = false; }

  /// The CPU time that `write` has spent on describing modules since the last call.
  [[nodiscard]] std::uint64_t take_describing_ns() noexcept { return std::exchange(describing_ns_, 0); }

 private:
  /// What a reader of the chunk knows of this stream.
  struct Written {
    std::uint32_t id = 0;
    std::uint32_t sequence = 0;
    threads::ThreadInfo thread;
    bool has_stack = false;
    TagIds tags;  ///< Those of that stack.
  };

  [[nodiscard]] static bool announce(Chunk& chunk, Written& written, const threads::ThreadInfo& thread) noexcept;
  [[nodiscard]] bool may_keep_frames(const Written& written, const stack::CodeMap& code) noexcept;

  ChunkLocal<Written> written_;
  std::uint64_t samples_since_whole_stack_ = 0;
  std::uint64_t generated_code_version_ = 0;
  std::uint64_t describing_ns_ = 0;
  stack::StackCapture stack_;
};

}  // namespace profrt::recording
