#pragma once

// See unwind/rule.h. A call leaves its return address in x30. A function that makes calls saves that, nearly always
// beside x29 as a *frame record*, and the record may lie anywhere in the frame:
//
//       | caller's frame  |
//       +-----------------+ <- CFA: the caller's sp
//       | ...             |
//       | saved x30       | <- CFA + return_offset
//       | saved x29       | <- CFA + fp_offset, and x29 if the function keeps a frame pointer
//       | ...             |
//       +-----------------+ <- sp

#include <ucontext.h>

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

// NOLINTNEXTLINE(bugprone-macro-parentheses): it is the name of a header.
#define PROFRT_LIBUNWIND_HEADER <libunwind-aarch64.h>

namespace profrt::unwind::cpu {

constexpr std::optional<std::int32_t> fixed_return_offset = std::nullopt;

/// In words: 20 bits for the CFA, 20 for the return address, and 8 for how far from that the frame pointer is saved.
class FrameLayout {
 public:
  [[nodiscard]] static constexpr std::optional<FrameLayout> of(std::int32_t cfa_offset, std::int32_t fp_offset,
                                                               std::int32_t return_offset) noexcept {
    const std::int64_t apart = fp_offset != 0 ? std::int64_t{fp_offset} - return_offset : 0;
    const FrameLayout layout(words(cfa_offset, 20) | words(return_offset, 20) << 20 | words(apart, 8) << 40);
    const bool fits =
        layout.cfa_offset() == cfa_offset && layout.fp_offset() == fp_offset && layout.return_offset() == return_offset;
    return fits ? std::optional(layout) : std::nullopt;
  }

  [[nodiscard]] static constexpr FrameLayout unpack(std::uint64_t bits) noexcept { return FrameLayout(bits); }
  [[nodiscard]] constexpr std::uint64_t pack() const noexcept { return bits_; }

  [[nodiscard]] constexpr std::int32_t cfa_offset() const noexcept { return (bits_ & 0xfffff) * 8; }
  [[nodiscard]] constexpr std::int32_t return_offset() const noexcept { return bytes(20, 20); }
  [[nodiscard]] constexpr std::int32_t fp_offset() const noexcept {
    return bytes(40, 8) != 0 ? return_offset() + bytes(40, 8) : 0;
  }

 private:
  constexpr explicit FrameLayout(std::uint64_t bits) noexcept : bits_(bits) {}

  static constexpr std::uint64_t words(std::int64_t bytes, int count) noexcept {
    return static_cast<std::uint64_t>(bytes / 8) & ((std::uint64_t{1} << count) - 1);
  }
  [[nodiscard]] constexpr std::int32_t bytes(int low, int count) const noexcept {
    return static_cast<std::int32_t>((static_cast<std::int64_t>(bits_ << (64 - low - count)) >> (64 - count)) * 8);
  }

  std::uint64_t bits_;
};

/// With the record at the top of the frame, as JIT compilers have it.
constexpr FrameLayout frame_record = *FrameLayout::of(16, -16, -8);
constexpr FrameLayout frameless_leaf = *FrameLayout::of(0, 0, 0);

/// x30 is saved as the upper half of a record, or else alone.
[[nodiscard]] constexpr FrameLayout frame_with_return_address_at(std::int32_t distance) noexcept {
  return *(distance % 16 != 0 ? FrameLayout::of(distance + 8, -16, -8) : FrameLayout::of(distance + 16, 0, -16));
}

inline constexpr std::size_t signal_context_offset = sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext);

/// These say whether the return address is signed. Every one is stripped anyway.
[[nodiscard]] constexpr bool is_ignorable_cfi_operation(std::uint8_t operation) noexcept {
  constexpr std::uint8_t negate_ra_state = 0x2d;
  constexpr std::uint8_t negate_ra_state_with_pc = 0x2c;
  return operation == negate_ra_state || operation == negate_ra_state_with_pc;
}

/// Linkers give a PLT no unwind information.
[[nodiscard]] inline std::optional<std::int32_t> cfa_offset_in_plt(std::span<const std::uint8_t>,
                                                                   std::uintptr_t) noexcept {
  return std::nullopt;
}

}  // namespace profrt::unwind::cpu
