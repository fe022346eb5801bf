#include "runtime/unwind/aarch64/stack_effects.h"

#include <utility>

namespace profrt::unwind {
namespace {

using arch::Instruction;
using namespace arch::encoded;

constexpr Value untouched_fp{fp};
constexpr Value untouched_lr{lr};

std::optional<Rule> make_rule(Value cfa, std::int64_t fp_offset, std::int64_t return_offset) noexcept {
  if (fp_offset > 0 || return_offset > 0 || !std::in_range<std::int32_t>(fp_offset + return_offset))
    return std::nullopt;
  const auto layout =
      cpu::FrameLayout::of(cfa.offset, static_cast<std::int32_t>(fp_offset), static_cast<std::int32_t>(return_offset));
  if (!layout) return std::nullopt;
  return Rule(cfa.base == sp ? Rule::Kind::from_sp : Rule::Kind::from_fp, *layout);
}

}  // namespace

Value Value::plus(std::int64_t more) const noexcept {
  if (more == 0) return *this;
  const bool fits = is_address() && std::in_range<std::int32_t>(offset + more);
  return fits ? Value{base, false, static_cast<std::int32_t>(offset + more)} : Value{};
}

Value StackEffects::get(unsigned number) const noexcept {
  if (number >= fp && number <= sp) return values_[number - fp];
  return number == other_ && other_value_.base != none ? other_value_ : Value{};
}

void StackEffects::set(unsigned number, Value value) noexcept {
  if (number == sp) has_released_ = value.base != get(sp).base || value.offset > get(sp).offset;
  if (number >= fp && number <= sp) {
    values_[number - fp] = value;
  } else if (number != none && value.base != none) {
    // An address in the frame is likelier to be an argument than the next stack pointer.
    if (other_ != none && !other_value_.is_address() && value.is_address() && number != other_) return;
    other_ = number;
    other_value_ = value;
  } else if (number == other_) {
    other_ = none;
  }
}

void StackEffects::transfer(unsigned base, const arch::Transfer& moved) noexcept {
  const Value start = get(base);
  for (const int half : {0, 1}) {
    const unsigned number = half == 0 ? moved.first : moved.second;
    const Value place = moved.is_whole && start.is_address() ? start.plus(moved.offset + 8 * half) : Value{};
    if (moved.is_load) {
      Value value = place.is_address() && number >= fp ? Value{place.base, true, place.offset} : Value{};
      for (const Store& store : stores_) {
        if (place.is_address() && store.place == place) value = store.value;
      }
      set(number, value);
    } else if ((number == fp || number == lr) && !stores_[number - fp].place.is_address()) {
      stores_[number - fp] = {place, get(number)};
    }
  }
  if (moved.added_to_base != 0) set(base, start.plus(moved.added_to_base));
}

void StackEffects::apply(Instruction instruction) noexcept {
  const unsigned result = instruction.result();
  const unsigned operand = instruction.field(16, 5);
  const bool is_constant = other_ != none && other_value_.base == none;
  if (const std::optional<arch::Transfer> moved = instruction.transfer()) return transfer(instruction.base(), *moved);
  if (instruction.adds_constant()) return set(result, get(instruction.base()).plus(instruction.constant()));
  // `mov` of a register
  if (instruction.matches(0xffe0ffe0, 0xaa0003e0) && result != sp)
    return set(result, operand != sp ? get(operand) : Value{});
  // `add` or `sub` of a whole register, in the form that can name sp
  if (instruction.matches(0xbfe0fc00, 0x8b206000) && is_constant && operand == other_) {
    const std::int64_t size = other_value_.offset;
    return set(result, get(instruction.base()).plus(instruction.field(30, 1) != 0 ? -size : size));
  }
  // `movz`, and `movk` of the second quarter
  if (instruction.matches(0x7fe00000, 0x52800000) && result < fp && (other_ == none || get(other_) != untouched_lr)) {
    other_ = result;
    other_value_ = {none, false, static_cast<std::int32_t>(instruction.field(5, 16))};
    return;
  }
  if (instruction.matches(0x7ff00000, 0x72a00000) && is_constant && result == other_) {
    other_value_.offset |= static_cast<std::int32_t>(instruction.field(5, 15) << 16);
    return;
  }
  for (const unsigned number : {unsigned{fp}, unsigned{lr}, unsigned{sp}, unsigned{other_}}) {
    if (instruction.writes(number)) set(number, {});
  }
}

void StackEffects::call() noexcept {
  set(lr, {});
  has_released_ = false;
  // Code that keeps its return address in a register knows that its callee leaves that alone.
  if (get(other_) != untouched_lr) other_ = none;
}

/// A function returns with the x29 that it was given, so if that was not loaded from the frame, it is unchanged.
std::optional<Rule> StackEffects::rule_at_start(unsigned link) const noexcept {
  const Value cfa = get(sp);
  const auto is_in_frame = [&](Value value) {
    return value.is_loaded && value.base == cfa.base && value.offset < cfa.offset;
  };
  const auto slot = [&](Value value) { return is_in_frame(value) ? std::int64_t{value.offset} - cfa.offset : 0; };
  if (!cfa.is_address() || (get(link) != untouched_lr && !is_in_frame(get(link)))) return std::nullopt;
  return make_rule(cfa, slot(get(fp)), slot(get(link)));
}

std::optional<Rule> StackEffects::rule_at_end() const noexcept {
  const auto slot = [](const Store& store, Value wanted) {
    return store.value == wanted && store.place.base == sp && !store.place.is_loaded ? store.place.offset : 0;
  };
  const std::int32_t fp_offset = slot(stores_[0], untouched_fp);
  const std::int32_t return_offset = slot(stores_[1], untouched_lr);
  if ((return_offset == 0 && get(lr) != untouched_lr) || (fp_offset == 0 && get(fp) != untouched_fp))
    return std::nullopt;
  // The frame pointer holds even if the function goes on to move sp.
  const unsigned base = get(fp).is_address() && get(fp).base == sp ? fp : sp;
  if (!get(base).is_address() || get(base).base != sp) return std::nullopt;
  return make_rule({static_cast<std::uint8_t>(base), false, -get(base).offset}, fp_offset, return_offset);
}

}  // namespace profrt::unwind
