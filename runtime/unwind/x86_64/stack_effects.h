#pragma once

// What instructions do to rsp and rbp, in terms of the registers as they were at some starting instruction. All of it
// is signal-safe.

#include <array>
#include <cstdint>

#include "runtime/arch/x86_64/instruction.h"

namespace profrt::unwind {

/// With no loads `base + offset`, with one `*(base + offset) + addend`, and with two the word at that address.
struct Value {
  std::int8_t base = arch::encoded::none;
  std::uint8_t loads = 0;
  std::int16_t addend = 0;
  std::int32_t offset = 0;

  [[nodiscard]] bool is_known() const noexcept { return base != arch::encoded::none; }
  /// A fixed distance from rsp or rbp.
  [[nodiscard]] bool is_in_frame() const noexcept {
    return loads == 0 && (base == arch::encoded::rsp || base == arch::encoded::rbp);
  }
  [[nodiscard]] Value plus(std::int64_t more) const noexcept;

  friend bool operator==(const Value&, const Value&) = default;
};

/// The little that each way through a function carries with it.
struct StackState {
  Value sp{arch::encoded::rsp};
  Value fp{arch::encoded::rbp};
  /// The first store of rbp. The real stack does not hold it yet.
  Value stored_at;
  Value stored;
  std::uint16_t changed = 0;    ///< One bit for each of the other registers.
  bool after_epilogue = false;  ///< The last change to rsp gave up part of a frame, and no branch has come since.
};

/// Applies a run of instructions to a state. It follows the other registers too, for as long as it lives, because
/// assembly that realigns the stack brings the old rsp back through one of them.
class StackEffects {
 public:
  explicit StackEffects(StackState& state) noexcept : state_(state) {}

  /// `instruction` is of the one-byte map, and does not change the flow of control.
  void apply(const arch::Instruction& instruction) noexcept;

 private:
  [[nodiscard]] Value get(int reg) const noexcept;
  void set(int reg, Value value) noexcept;
  [[nodiscard]] Value load(Value address) const noexcept;
  void store_fp(Value address) noexcept;
  void pop(int reg) noexcept;

  StackState& state_;
  std::array<Value, 16> others_;
};

}  // namespace profrt::unwind
