#pragma once

#include <cstdint>

namespace profrt::unwind {

/// How to get from a frame to its caller, in one word. The return address is always just below the CFA:
///
///       | caller's frame |
///       +----------------+ <- CFA: the caller's stack pointer
///       | return address |
///       | saved rbp      | <- CFA + fp_offset, if the function saved it
///       | ...            |
///       +----------------+ <- the stack pointer
class Rule {
 public:
  enum class Kind : std::uint8_t {
    from_sp = 1,  ///< CFA = rsp + cfa_offset
    from_fp,      ///< CFA = rbp + cfa_offset
    realigned,    ///< CFA = *(rbp + cfa_offset), and the caller's rbp is at rbp
    root,         ///< The thread's entry: there is no caller.
    signal,       ///< The kernel's signal frame: the stack pointer points at a ucontext.
    general,      ///< Needs other registers or a DWARF expression.
    none,         ///< There is no rule. `cfa_offset` is a Lack.
  };

  enum class Lack : std::uint8_t {
    no_unwind_info,
    not_a_return_address,  ///< No call instruction precedes it.
  };

  static constexpr unsigned module_bits = 13;

  constexpr explicit Rule(Kind kind, std::int32_t cfa_offset = 0, std::int16_t fp_offset = 0) noexcept
      : bits_(std::uint64_t{static_cast<std::uint32_t>(cfa_offset)} |
              std::uint64_t{static_cast<std::uint16_t>(fp_offset)} << 32 |
              std::uint64_t{static_cast<std::uint8_t>(kind)} << 48) {}
  constexpr explicit Rule(Lack lack) noexcept : Rule(Kind::none, static_cast<std::int32_t>(lack)) {}

  [[nodiscard]] static constexpr Rule from_bits(std::uint64_t bits) noexcept {
    Rule rule(Kind::none);
    rule.bits_ = bits;
    return rule;
  }

  /// The same rule, valid only while the module with that id is the one at its address.
  [[nodiscard]] constexpr Rule tied_to(std::uint16_t module) const noexcept {
    return from_bits(bits_ | std::uint64_t{module} << 51);
  }

  [[nodiscard]] constexpr std::uint64_t bits() const noexcept { return bits_; }
  [[nodiscard]] constexpr Kind kind() const noexcept { return static_cast<Kind>(bits_ >> 48 & 7); }
  [[nodiscard]] constexpr std::int32_t cfa_offset() const noexcept { return static_cast<std::int32_t>(bits_); }
  /// 0 if the function leaves rbp alone.
  [[nodiscard]] constexpr std::int16_t fp_offset() const noexcept { return static_cast<std::int16_t>(bits_ >> 32); }
  /// 0 if the rule holds for ever.
  [[nodiscard]] constexpr std::uint16_t module() const noexcept { return static_cast<std::uint16_t>(bits_ >> 51); }

  /// Of this kind, and tied to no module: one comparison.
  [[nodiscard]] constexpr bool is_permanent(Kind wanted) const noexcept {
    return bits_ >> 48 == static_cast<std::uint8_t>(wanted);
  }
  [[nodiscard]] constexpr bool lacks(Lack lack) const noexcept {
    return kind() == Kind::none && cfa_offset() == static_cast<std::int32_t>(lack);
  }

  friend constexpr bool operator==(Rule, Rule) = default;

 private:
  std::uint64_t bits_;
};

}  // namespace profrt::unwind
