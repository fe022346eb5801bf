#pragma once

// What instructions do to sp, x29 and x30, in terms of those registers as they were at some starting instruction. All
// of it is signal-safe.

#include <array>
#include <cstdint>
#include <optional>

#include "runtime/arch/aarch64/instruction.h"
#include "runtime/unwind/rule.h"

namespace profrt::unwind {

/// `base + offset`, or the word at that address.
struct Value {
  std::uint8_t base = arch::encoded::none;
  bool is_loaded = false;
  std::int32_t offset = 0;

  [[nodiscard]] bool is_address() const noexcept {
    return !is_loaded && (base == arch::encoded::sp || base == arch::encoded::fp);
  }
  [[nodiscard]] Value plus(std::int64_t more) const noexcept;

  friend bool operator==(const Value&, const Value&) = default;
};

class StackEffects {
 public:
  /// `instruction` does not change the flow of control.
  void apply(arch::Instruction instruction) noexcept;
  void call() noexcept;
  /// For a stub that passes words on the stack to the function that it jumps to.
  void pop(std::int32_t size) noexcept { set(arch::encoded::sp, get(arch::encoded::sp).plus(size)); }

  /// The rule at the starting instruction, if the function now returns to the address in that register.
  [[nodiscard]] std::optional<Rule> rule_at_start(unsigned link) const noexcept;
  /// The rule here, if the starting instruction was the function's first.
  [[nodiscard]] std::optional<Rule> rule_at_end() const noexcept;

  /// Whether the last change to sp gave up part of a frame.
  [[nodiscard]] bool has_released() const noexcept { return has_released_; }

 private:
  struct Store {
    Value place;
    Value value;
  };

  [[nodiscard]] Value get(unsigned number) const noexcept;
  void set(unsigned number, Value value) noexcept;
  void transfer(unsigned base, const arch::Transfer& moved) noexcept;

  /// x29, x30 and sp.
  std::array<Value, 3> values_{{{arch::encoded::fp}, {arch::encoded::lr}, {arch::encoded::sp}}};
  /// The first of x29 and of x30. The real stack does not hold them yet.
  std::array<Store, 2> stores_{};
  /// One more register, which holds a copy of one of those three, or with no base the size of a large frame.
  std::uint8_t other_ = arch::encoded::none;
  Value other_value_;
  bool has_released_ = false;
};

}  // namespace profrt::unwind
