#pragma once

#include <cstdint>

#include "runtime/arch/cpu.h"
#include "runtime/os/memory.h"
#include "runtime/unwind/rule.h"

namespace profrt::unwind {

/// Where a frame's pc is saved, relative to that frame's stack pointer: the `return_offset` of its callee's rule. On a
/// CPU where that is always the same, this is empty and costs nothing.
template <bool IsFixed>
class BasicReturnSlot {
 public:
  static constexpr bool is_fixed = false;

  BasicReturnSlot() = default;
  constexpr explicit BasicReturnSlot(std::int32_t offset) noexcept : offset_(offset) {}
  /// 0 if the pc came from a register.
  [[nodiscard]] constexpr std::int32_t offset() const noexcept { return offset_; }

 private:
  std::int32_t offset_;
};

template <>
class BasicReturnSlot<true> {
 public:
  static constexpr bool is_fixed = true;

  BasicReturnSlot() = default;
  constexpr explicit BasicReturnSlot(std::int32_t) noexcept {}
  [[nodiscard]] static constexpr std::int32_t offset() noexcept { return cpu::fixed_return_offset.value_or(0); }
};

using ReturnSlot = BasicReturnSlot<cpu::fixed_return_offset.has_value()>;

/// Where the callee's frame record starts, likewise, if it has one: the saved frame pointer, and then that pc.
[[nodiscard, gnu::always_inline]] constexpr std::int32_t record_offset(ReturnSlot slot) noexcept {
  return slot.offset() + frame_pointer_rule.fp_offset() - frame_pointer_rule.return_offset();
}

/// Whether a cached rule finds the caller through the frame record. Where the return slot is not fixed, neither is that
/// record's place in the frame.
[[nodiscard, gnu::always_inline]] constexpr bool follows_frame_record(Rule rule) noexcept {
  return ReturnSlot::is_fixed ? rule == frame_pointer_rule : rule.is_permanent(Rule::Kind::from_fp);
}

/// The pc of the frame at `sp`, from memory that is known to be readable.
[[nodiscard, gnu::always_inline]] inline std::uintptr_t peek_pc(std::uintptr_t sp, ReturnSlot slot) noexcept {
  return arch::strip_return_address(os::peek(sp + slot.offset()));
}

}  // namespace profrt::unwind
