#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/unwind/two_ended_buffer.h"

namespace profrt::stack {

/// An interpreter's frames in one sample, and how many of them the sample before had too. Signal-safe.
class InterpretedStack {
 public:
  struct Frame {
    std::uint32_t function;
    std::uint32_t native_depth;  ///< How many native frames are outside it. Never more than the next inner frame's.

    friend bool operator==(const Frame&, const Frame&) = default;
  };

  /// Adds the next frame of a new stack, innermost first. False once no more fit.
  [[nodiscard]] bool add(Frame frame) noexcept;
  /// Forgets the frames added since the last `finish`.
  void discard() noexcept { added_ = 0; }
  /// Makes the frames added the stack.
  void finish() noexcept;

  /// Innermost first.
  [[nodiscard]] std::span<const Frame> frames() const noexcept { return {buffer_.back() - depth_, depth_}; }
  [[nodiscard]] std::size_t kept() const noexcept { return kept_; }

 private:
  std::size_t added_ = 0;
  std::size_t depth_ = 0;
  std::size_t kept_ = 0;
  unwind::TwoEndedBuffer<Frame, 128> buffer_;
};

}  // namespace profrt::stack
