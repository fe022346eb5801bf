#pragma once

#include <cstdint>
#include <utility>

#include "runtime/sampler/stack_capture.h"
#include "runtime/sampler/thread_label.h"

namespace profrt::sampler {

struct SampleFields {
  std::uint8_t flags = 0;     ///< Of format::SampleFlag.
  std::uint64_t time_ns = 0;  ///< CLOCK_MONOTONIC.
  std::uint64_t weight_ns = 0;
  std::uint32_t region = 0;
};

/// A series of one thread's samples, each written as its difference from the one before. Signal-safe.
class SampleStream {
 public:
  /// Every stack taken here must be followed by a `write` or a `forget`.
  [[nodiscard]] StackCapture& stack() noexcept { return stack_; }

  /// Whether a sample with the flag `repeated` may be written.
  [[nodiscard]] bool can_repeat(const Recorder& recorder) const noexcept {
    return file_has_stack_ && recording_ == recorder.number();
  }

  /// Writes a sample with the stack last taken, or counts it as dropped. Needs a Recorder::Use.
  void write(StackSources sources, const ThreadLabel& thread, const SampleFields& fields) noexcept;
  void forget() noexcept { file_has_stack_ = false; }

  /// The CPU time that `write` has spent on describing modules since the last call.
  [[nodiscard]] std::uint64_t take_describing_ns() noexcept { return std::exchange(describing_ns_, 0); }

 private:
  [[nodiscard]] bool announce(Recorder& recorder, const ThreadLabel& thread) noexcept;
  [[nodiscard]] bool may_keep_frames(const Recorder& recorder) noexcept;

  std::uint32_t recording_ = 0;
  std::uint32_t id_ = 0;
  std::uint32_t sequence_ = 0;
  ThreadLabel announced_;
  bool file_has_stack_ = false;
  std::uint64_t samples_since_whole_stack_ = 0;
  std::uint64_t generated_code_version_ = 0;
  std::uint64_t describing_ns_ = 0;
  StackCapture stack_;
};

}  // namespace profrt::sampler
