#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "runtime/arch/registers.h"
#include "runtime/unwind/checked_memory.h"
#include "runtime/unwind/return_slot.h"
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
  /// A recursion run stands for `count` frames of a Recursion, between two that are listed.
  [[nodiscard]] static constexpr CodeAddress recursion_run(std::uint32_t count, bool is_linked) noexcept {
    return {run_tag << 32 | std::uintptr_t{is_linked} << 32 | count};
  }

  [[nodiscard]] constexpr bool is_recursion_run() const noexcept { return bits >> 33 == run_tag >> 1; }
  [[nodiscard]] constexpr bool is_linked_run() const noexcept { return bits >> 32 == (run_tag | 1); }
  /// How many frames it stands for.
  [[nodiscard]] constexpr std::size_t frame_count() const noexcept {
    return is_recursion_run() ? bits & UINT32_MAX : 1;
  }

  [[nodiscard]] constexpr bool is_exact() const noexcept { return (bits & RuleCache::exact_key) != 0; }
  [[nodiscard]] constexpr std::uintptr_t address() const noexcept { return bits & ~RuleCache::exact_key; }
  /// An address inside the frame's current instruction. A call may be the last one of its function.
  [[nodiscard]] constexpr std::uintptr_t inside() const noexcept { return is_exact() ? address() : bits - 1; }

  friend constexpr bool operator==(CodeAddress, CodeAddress) = default;

  /// The upper half of no address, and of no key in the cache.
  static constexpr std::uintptr_t run_tag = 0x7000'0000;
};

/// The link register of an interrupted frame. On a CPU that has none, this is empty.
struct SavedLink {
  std::uintptr_t value = 0;
};
struct NoLink {
  static constexpr std::uintptr_t value = 0;
  NoLink() = default;
  constexpr explicit NoLink(std::uintptr_t) noexcept {}
};
using LinkRegister = std::conditional_t<arch::has_link_register, SavedLink, NoLink>;

/// The frame that a walk has reached. Most rules never need the frame pointer, so the walk only tracks where it is.
struct Cursor {
  CodeAddress pc;
  std::uintptr_t sp;
  std::uintptr_t fp_slot;  ///< Where this frame's frame pointer is saved; 0 if `fp_value` has it.
  std::uintptr_t fp_value;
  [[no_unique_address]] ReturnSlot pc_slot{0};
  [[no_unique_address]] LinkRegister link{};

  [[nodiscard]] static Cursor at(const mcontext_t& context) noexcept {
    return {CodeAddress::interrupted_at(arch::pc_of(context)),
            arch::sp_of(context),
            0,
            arch::register_in(context, arch::dwarf::fp),
            ReturnSlot(0),
            LinkRegister{arch::register_in(context, arch::dwarf::return_address)}};
  }

  [[nodiscard]] static Cursor at(const arch::CallFrame& frame) noexcept {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(&frame.return_address) - frame.caller_sp();
    return {CodeAddress::returning_to(arch::strip_return_address(frame.return_address)), frame.caller_sp(), 0,
            frame.caller_fp(), ReturnSlot(static_cast<std::int32_t>(offset))};
  }

  [[nodiscard]] static Cursor at(const arch::Registers& registers, bool is_interrupted) noexcept {
    const auto value = [&](unsigned number) { return registers.get(number).value_or(0); };
    const std::uintptr_t address = value(arch::dwarf::pc);
    return {is_interrupted ? CodeAddress::interrupted_at(address) : CodeAddress::returning_to(address),
            value(arch::dwarf::sp),
            0,
            value(arch::dwarf::fp),
            ReturnSlot(0),
            LinkRegister{value(arch::dwarf::return_address)}};
  }

  [[nodiscard]] std::optional<std::uintptr_t> fp(CheckedMemory& memory) const noexcept {
    return fp_slot != 0 ? memory.word(fp_slot) : fp_value;
  }

  /// Whether `caller` lies further out on the same stack. Only a leaf with a link register takes no room there.
  [[nodiscard]] bool is_inside(const Cursor& caller) const noexcept {
    return caller.sp > sp || (arch::has_link_register && pc.is_exact() && caller.sp == sp);
  }

  /// The caller, by a rule of kind from_sp, from_fp or realigned. Nothing if that needs unreadable memory.
  [[nodiscard]] std::optional<Cursor> step(Rule rule, CheckedMemory& memory) const noexcept {
    const std::optional<std::uintptr_t> base = rule.kind() == Rule::Kind::from_sp ? sp : fp(memory);
    if (!base || (rule.uses_link_register() && !pc.is_exact())) return std::nullopt;
    const bool realigned = rule.kind() == Rule::Kind::realigned;
    const std::optional<std::uintptr_t> cfa =
        realigned ? memory.word(*base + rule.cfa_offset()) : *base + rule.cfa_offset();
    // The next walk reads the return slot unchecked, so it must lie in the frame.
    if (!cfa ||
        (!ReturnSlot::is_fixed && !realigned && *cfa > sp && *cfa + rule.return_offset() < sp && !pc.is_exact()))
      return std::nullopt;
    const auto saved = rule.uses_link_register() ? link.value : memory.word(*cfa + rule.return_offset());
    if (!saved) return std::nullopt;
    const std::uintptr_t slot = realigned ? *base : rule.fp_offset() != 0 ? *cfa + rule.fp_offset() : fp_slot;
    return Cursor{CodeAddress::returning_to(arch::strip_return_address(*saved)), *cfa, slot, fp_value,
                  ReturnSlot(rule.return_offset())};
  }
};

}  // namespace profrt::unwind
