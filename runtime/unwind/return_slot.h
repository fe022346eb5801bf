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

/// The pc of the frame at `sp`, from memory that is known to be readable.
[[nodiscard, gnu::always_inline]] inline std::uintptr_t peek_pc(std::uintptr_t sp, ReturnSlot slot) noexcept {
  return arch::strip_return_address(os::peek(sp + slot.offset()));
}

}  // namespace profrt::unwind
