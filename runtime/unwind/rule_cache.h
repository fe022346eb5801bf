#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "runtime/unwind/rule.h"

namespace profrt::unwind {

/// Rules by address, shared by all threads and their signal handlers.
///
/// Protocol: a slot is two words, written and read separately with no lock. One holds the rule and the other holds
/// `key ^ rule`, so a reader that gets halves of two different writes computes a key that it did not ask for, and
/// misses. Any entry may be overwritten at any time; the price is decoding it again.
///
/// A key lives in its home slot or the neighbour that shares its cache line. Zeroed memory is an empty cache.
class RuleCache {
 public:
  /// A return address is its own key. An interrupted instruction at the same address has a different rule.
  static constexpr std::uintptr_t exact_key = std::uintptr_t{1} << 63;
  /// Marks the key of a rule that was inferred from machine code.
  static constexpr std::uintptr_t inferred_key = std::uintptr_t{1} << 62;

  /// The fast form of `find`. An empty slot matches the address 0, and gives a rule of no kind.
  [[nodiscard, gnu::always_inline]] bool find_return_address(std::uintptr_t address, Rule& rule) const noexcept {
    // Opaque, so that the compiler leaves the scaling to the load instead of shifting twice.
    std::uintptr_t eighths = address & (slot_count - 1) * 8;
    asm("" : "+r"(eighths));
    const auto* slot = reinterpret_cast<const Slot*>(reinterpret_cast<const char*>(slots_.data()) + eighths * 2);
    if (slot->read(address, rule)) [[likely]]
      return true;
    return slots_[eighths / 8 ^ 1].read(address, rule);
  }

  [[nodiscard]] std::optional<Rule> find(std::uintptr_t key) const noexcept {
    Rule rule(Rule::Kind::none);
    const bool found = slots_[home(key)].read(key, rule) || slots_[home(key) ^ 1].read(key, rule);
    return found && rule.bits() != 0 ? std::optional(rule) : std::nullopt;
  }

  void insert(std::uintptr_t key, Rule rule) noexcept {
    Slot& at_home = slots_[home(key)];
    const std::uint64_t resident_rule = at_home.rule.load(std::memory_order_relaxed);
    const std::uintptr_t resident = at_home.check.load(std::memory_order_relaxed) ^ resident_rule;
    // Return addresses recur in walk after walk and get the home slot; interrupted instructions seldom do.
    const bool takes_home = resident_rule == 0 || resident == key || key < inferred_key || resident >= inferred_key;
    if (!takes_home) return slots_[home(key) ^ 1].write(key, rule.bits());
    if (resident_rule != 0 && resident != key) slots_[home(key) ^ 1].write(resident, resident_rule);
    at_home.write(key, rule.bits());
  }

 private:
  struct Slot {
    std::atomic<std::uint64_t> check;
    std::atomic<std::uint64_t> rule;

    [[gnu::always_inline]] bool read(std::uintptr_t key, Rule& found) const noexcept {
      found = Rule::from_bits(rule.load(std::memory_order_relaxed));
      return (check.load(std::memory_order_relaxed) ^ found.bits()) == key;
    }

    void write(std::uintptr_t key, std::uint64_t bits) noexcept {
      rule.store(bits, std::memory_order_relaxed);
      check.store(key ^ bits, std::memory_order_relaxed);
    }
  };

  static constexpr std::size_t slot_count = 1 << 15;

  /// Each step of a walk waits for this, so it takes one instruction. Neighbouring call sites share cache lines and
  /// pages.
  [[nodiscard]] static std::size_t home_of_return_address(std::uintptr_t key) noexcept { return key / 8 % slot_count; }

  /// Interrupted instructions lie side by side, and need spreading out.
  [[nodiscard]] static std::size_t home(std::uintptr_t key) noexcept {
    return key < inferred_key ? home_of_return_address(key) : (key * 0x9e3779b97f4a7c15 >> 40) % slot_count;
  }

  alignas(64) std::array<Slot, slot_count> slots_{};
};

}  // namespace profrt::unwind
