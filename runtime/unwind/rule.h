#pragma once

// The shapes of frames are the CPU's. Its cpu_frames.h defines these, in unwind::cpu:
//
//   FrameLayout                  A frame's three offsets: see Rule. `of` makes one if they fit the 48 bits of `pack`.
//   fixed_return_offset          The `return_offset` of every frame, if all have the same.
//   frame_record                 From the frame pointer, in a function that keeps the ABI's chain of them.
//   frameless_leaf               From the stack pointer, at a function's first instruction.
//   frame_with_return_address_at The likeliest frame whose return address lies that far above the stack pointer.
//   signal_context_offset        From the stack pointer to the mcontext_t, in the trampoline that calls sigreturn.
//   is_ignorable_cfi_operation   Whether it is one of the CPU's own, with no operand, that a walk can do without.
//   cfa_offset_in_plt            From the stack pointer, if a DWARF expression is the one that linkers give a PLT.
//   PROFRT_LIBUNWIND_HEADER      libunwind's header for this CPU.
//
// The same folder reads machine code: it implements call_site.h, inference.h and lost_frame_pointer.h.

#include <cstdint>

#include "cpu_frames.h"
#include "runtime/arch/registers.h"

namespace profrt::unwind {

enum class NoRuleReason : std::uint8_t {
  no_unwind_info,
  not_a_return_address,  ///< No call instruction precedes it.
};

/// How to get from a frame to its caller, in one word.
///
///       | caller's frame      |
///       +---------------------+ <- CFA: the caller's stack pointer
///       | ...                 |
///       | return address      | <- CFA + return_offset, unless it is still in the link register
///       | saved frame pointer | <- CFA + fp_offset, if the function saved it
///       | ...                 |
///       +---------------------+ <- the stack pointer
class Rule {
 public:
  enum class Kind : std::uint8_t {
    from_sp = 1,  ///< CFA = sp + cfa_offset
    from_fp,      ///< CFA = fp + cfa_offset
    realigned,    ///< CFA = *(fp + cfa_offset), and the caller's fp is at fp
    root,         ///< The thread's entry: there is no caller.
    signal,       ///< The kernel's signal frame.
    general,      ///< Needs the whole row of the unwind table.
    none,         ///< There is no rule, for a NoRuleReason.
  };

  static constexpr unsigned module_bits = 13;

  /// The `payload` has 48 bits.
  constexpr explicit Rule(Kind kind, std::uint64_t payload = 0) noexcept
      : bits_(payload | std::uint64_t{static_cast<std::uint8_t>(kind)} << 48) {}
  constexpr Rule(Kind kind, cpu::FrameLayout layout) noexcept : Rule(kind, layout.pack()) {}
  constexpr explicit Rule(NoRuleReason reason) noexcept : Rule(Kind::none, static_cast<std::uint8_t>(reason)) {}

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
  [[nodiscard]] constexpr std::int32_t cfa_offset() const noexcept { return layout().cfa_offset(); }
  /// 0 if the function leaves the frame pointer alone.
  [[nodiscard]] constexpr std::int32_t fp_offset() const noexcept { return layout().fp_offset(); }
  /// 0 if the return address is in the link register, which can be so only in an interrupted frame.
  [[nodiscard]] constexpr std::int32_t return_offset() const noexcept { return layout().return_offset(); }
  /// 0 if the rule holds for ever.
  [[nodiscard]] constexpr std::uint16_t module() const noexcept { return static_cast<std::uint16_t>(bits_ >> 51); }

  /// Of this kind, and tied to no module: one comparison.
  [[nodiscard]] constexpr bool is_permanent(Kind wanted) const noexcept {
    return bits_ >> 48 == static_cast<std::uint8_t>(wanted);
  }
  [[nodiscard]] constexpr bool uses_link_register() const noexcept {
    return arch::has_link_register && kind() <= Kind::realigned && return_offset() == 0;
  }
  [[nodiscard]] constexpr bool is_bad_return_address() const noexcept {
    return *this == Rule(NoRuleReason::not_a_return_address).tied_to(module());
  }

  friend constexpr bool operator==(Rule, Rule) = default;

 private:
  [[nodiscard]] constexpr cpu::FrameLayout layout() const noexcept { return cpu::FrameLayout::unpack(bits_); }

  std::uint64_t bits_;
};

/// The rule of nearly every function that keeps a frame pointer.
constexpr Rule frame_pointer_rule(Rule::Kind::from_fp, cpu::frame_record);

}  // namespace profrt::unwind
