#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/unwind/cursor.h"
#include "runtime/unwind/environment.h"

namespace profrt::unwind {

/// Guesses at the caller of one frame that has no unwind information, best first. Every guess is a word on the stack
/// that follows a call instruction, or between frames of generated code one that a frame pointer vouches for. The walk
/// must still get from it to a root before it is accepted. Signal-safe.
class FallbackUnwinder {
 public:
  FallbackUnwinder() = default;
  /// `depth` counts the walk's frames up to and including this one.
  FallbackUnwinder(Cursor frame, std::size_t depth) noexcept
      : frame_(frame), depth_(depth), stage_(Stage::machine_code), may_scan_(true), scanned_(0) {}

  /// For a frame whose return address follows no call, and which only its frame pointer vouches for.
  void keep_to_frame_pointer() noexcept {
    stage_ = Stage::saved_sp;
    may_scan_ = false;
  }

  /// For a frame whose size varies, and whose unused parts are therefore full of stale return addresses.
  void forbid_scan() noexcept { may_scan_ = false; }

  [[nodiscard]] std::size_t depth() const noexcept { return depth_; }
  /// `registers` has those of the frame's that are known.
  [[nodiscard]] std::optional<Cursor> next_guess(const Environment& environment, const arch::Registers& registers,
                                                 CheckedMemory& stack) noexcept;

  /// The caller according to the frame's machine code, whether or not it looks like one.
  [[nodiscard]] static std::optional<Cursor> caller_by_machine_code(const Environment& environment, Cursor frame,
                                                                    CheckedMemory& stack) noexcept;

  /// Whether a frame that made no call is the first of a coroutine's, by the sign that the ABI has for it: a frame
  /// pointer of 0, saved by its callee. Go's are.
  [[nodiscard]] static bool is_outermost(const Environment& environment, Cursor frame, CheckedMemory& stack) noexcept;

 private:
  enum class Stage : std::uint8_t {
    machine_code,
    speculative_machine_code,
    frameless_leaf,
    saved_sp,
    frame_pointer,
    scan_for_own_call,
    scan_for_any_call,
    done
  };

  [[nodiscard]] std::optional<Cursor> guess(const Environment& environment, const arch::Registers& registers,
                                            CheckedMemory& stack) noexcept;

  Cursor frame_;
  std::size_t depth_;
  Stage stage_;
  bool may_scan_;
  std::int32_t scanned_;
};

}  // namespace profrt::unwind
