#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/arch/registers.h"
#include "runtime/unwind/checked_memory.h"
#include "runtime/unwind/rule.h"
#include "runtime/unwind/rule_cache.h"

namespace profrt::unwind {

/// A frame's place in the code: a return address, or an instruction that was interrupted.
struct CodeAddress {
  std::uintptr_t bits;

  [[nodiscard]] static constexpr CodeAddress returning_to(std::uintptr_t address) noexcept { return {address}; }
  [[nodiscard]] static constexpr CodeAddress interrupted_at(std::uintptr_t address) noexcept {
    return {address | RuleCache::exact_key};
  }
  /// Stands for the frames that were left out of a very deep stack.
  [[nodiscard]] static constexpr CodeAddress omitted() noexcept { return {RuleCache::inferred_key}; }
  /// Stands for `count` frames of a Recursion, between two that are listed.
  [[nodiscard]] static constexpr CodeAddress fold(std::uint32_t count, bool is_linked) noexcept {
    return {fold_tag << 32 | std::uintptr_t{is_linked} << 32 | count};
  }

  [[nodiscard]] constexpr bool is_fold() const noexcept { return bits >> 33 == fold_tag >> 1; }
  [[nodiscard]] constexpr bool is_linked_fold() const noexcept { return bits >> 32 == (fold_tag | 1); }
  /// How many frames it stands for.
  [[nodiscard]] constexpr std::size_t frame_count() const noexcept { return is_fold() ? bits & UINT32_MAX : 1; }

  [[nodiscard]] constexpr bool is_exact() const noexcept { return (bits & RuleCache::exact_key) != 0; }
  [[nodiscard]] constexpr std::uintptr_t address() const noexcept { return bits & ~RuleCache::exact_key; }
  /// An address inside the frame's current instruction. A call may be the last one of its function.
  [[nodiscard]] constexpr std::uintptr_t inside() const noexcept { return is_exact() ? address() : bits - 1; }

  friend constexpr bool operator==(CodeAddress, CodeAddress) = default;

  /// The upper half of no address, and of no key in the cache.
  static constexpr std::uintptr_t fold_tag = 0x7000'0000;
};

/// The frame that a walk has reached. Most rules never need rbp, so the walk only tracks where it is.
struct Cursor {
  CodeAddress pc;
  std::uintptr_t sp;
  std::uintptr_t fp_slot;  ///< Where this frame's rbp is saved; 0 if `fp_value` has it.
  std::uintptr_t fp_value;

  [[nodiscard]] static Cursor at(const mcontext_t& context) noexcept {
    const auto value = [&](int slot) { return static_cast<std::uintptr_t>(context.gregs[slot]); };
    return {CodeAddress::interrupted_at(value(REG_RIP)), value(REG_RSP), 0, value(REG_RBP)};
  }

  [[nodiscard]] static Cursor at(const arch::CallFrame& frame) noexcept {
    return {CodeAddress::returning_to(frame.return_address), frame.caller_sp(), 0, frame.rbp};
  }

  [[nodiscard]] std::optional<std::uintptr_t> fp(CheckedMemory& memory) const noexcept {
    return fp_slot != 0 ? memory.word(fp_slot) : fp_value;
  }

  /// The caller, by a rule of kind from_sp, from_fp or realigned. Nothing if that needs unreadable memory.
  [[nodiscard]] std::optional<Cursor> step(Rule rule, CheckedMemory& memory) const noexcept {
    const std::optional<std::uintptr_t> base = rule.kind() == Rule::Kind::from_sp ? sp : fp(memory);
    if (!base) return std::nullopt;
    const bool realigned = rule.kind() == Rule::Kind::realigned;
    const std::optional<std::uintptr_t> cfa =
        realigned ? memory.word(*base + rule.cfa_offset()) : *base + rule.cfa_offset();
    const auto return_address = cfa ? memory.word(*cfa - 8) : std::nullopt;
    if (!return_address) return std::nullopt;
    const std::uintptr_t slot = realigned ? *base : rule.fp_offset() != 0 ? *cfa + rule.fp_offset() : fp_slot;
    return Cursor{CodeAddress::returning_to(*return_address), *cfa, slot, fp_value};
  }
};

}  // namespace profrt::unwind
