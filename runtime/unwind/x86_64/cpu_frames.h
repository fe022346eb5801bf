#pragma once

// See unwind/rule.h. A call pushes its return address, so that is always just below the CFA:
//
//       | caller's frame |
//       +----------------+ <- CFA: the caller's rsp
//       | return address |
//       | saved rbp      | <- CFA + fp_offset, if the function saved it
//       | ...            |
//       +----------------+ <- rsp

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

// NOLINTNEXTLINE(bugprone-macro-parentheses): it is the name of a header.
#define PROFRT_LIBUNWIND_HEADER <libunwind-x86_64.h>

namespace profrt::unwind::cpu {

constexpr std::optional<std::int32_t> fixed_return_offset = -8;

class FrameLayout {
 public:
  constexpr explicit FrameLayout(std::int32_t cfa_offset, std::int16_t fp_offset = 0) noexcept
      : cfa_offset_(cfa_offset), fp_offset_(fp_offset) {}

  [[nodiscard]] static constexpr std::optional<FrameLayout> of(std::int32_t cfa_offset, std::int32_t fp_offset,
                                                               std::int32_t return_offset) noexcept {
    if (return_offset != FrameLayout::return_offset() || !std::in_range<std::int16_t>(fp_offset)) return std::nullopt;
    return FrameLayout(cfa_offset, static_cast<std::int16_t>(fp_offset));
  }

  [[nodiscard]] static constexpr FrameLayout unpack(std::uint64_t bits) noexcept {
    return FrameLayout(static_cast<std::int32_t>(bits), static_cast<std::int16_t>(bits >> 32));
  }
  [[nodiscard]] constexpr std::uint64_t pack() const noexcept {
    return static_cast<std::uint32_t>(cfa_offset_) | std::uint64_t{static_cast<std::uint16_t>(fp_offset_)} << 32;
  }

  [[nodiscard]] constexpr std::int32_t cfa_offset() const noexcept { return cfa_offset_; }
  [[nodiscard]] constexpr std::int32_t fp_offset() const noexcept { return fp_offset_; }
  [[nodiscard]] static constexpr std::int32_t return_offset() noexcept { return -8; }

 private:
  std::int32_t cfa_offset_;
  std::int16_t fp_offset_;
};

/// `push %rbp; mov %rsp, %rbp`
constexpr FrameLayout frame_record(16, -16);
constexpr FrameLayout frameless_leaf(8);

[[nodiscard]] constexpr FrameLayout frame_with_return_address_at(std::int32_t distance) noexcept {
  return FrameLayout(distance + 8);
}

/// The handler's `ret` has popped all that lay below the ucontext.
inline constexpr std::size_t signal_context_offset = offsetof(ucontext_t, uc_mcontext);

[[nodiscard]] constexpr bool is_ignorable_cfi_operation(std::uint8_t) noexcept { return false; }

/// Linkers describe a whole PLT with one expression: "rsp + 8, and 8 more from byte N of each 16-byte stub".
[[nodiscard]] inline std::optional<std::int32_t> cfa_offset_in_plt(std::span<const std::uint8_t> expression,
                                                                   std::uintptr_t address) noexcept {
  constexpr std::uint8_t lit0 = 0x30;
  constexpr std::size_t place_of_threshold = 6;
  // breg7 8; breg16 0; lit15; and; litN; ge; lit3; shl; plus
  std::array<std::uint8_t, 11> usual = {0x77, 8, 0x80, 0, lit0 + 15, 0x1a, lit0, 0x2a, lit0 + 3, 0x24, 0x22};
  if (expression.size() != usual.size()) return std::nullopt;
  const unsigned threshold = expression[place_of_threshold] % 16;
  usual[place_of_threshold] += threshold;
  if (!std::ranges::equal(expression, usual)) return std::nullopt;
  return address % 16 >= threshold ? 16 : 8;
}

}  // namespace profrt::unwind::cpu
