#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "format/walk_end.h"
#include "runtime/unwind/cursor.h"
#include "runtime/unwind/two_ended_buffer.h"

namespace profrt::unwind {

/// Stacks up to this depth are whole. Deeper ones keep both ends, with CodeAddress::omitted between them.
inline constexpr std::size_t whole_depth_limit = 1 << 20;

/// The modules of a walk that could be unloaded, each with its outermost frame.
struct UnloadableModules {
  struct Use {
    std::uintptr_t address;
    std::uintptr_t sp;
    std::uint16_t id;
  };

  std::size_t count = 0;
  bool overflowed = false;
  std::array<Use, 24> uses;

  [[nodiscard]] std::span<const Use> all() const noexcept { return {uses.data(), count}; }

  [[nodiscard]] bool contains(std::uint16_t id) const noexcept {
    return std::ranges::any_of(all(), [&](const Use& use) { return use.id == id; });
  }

  void add(Use outer) noexcept {
    std::size_t place = 0;
    while (place < count && uses[place].id != outer.id) ++place;
    if (place == uses.size()) {
      overflowed = true;
      return;
    }
    uses[place] = outer;
    if (place == count) ++count;
  }
};

/// The result of a walk, and what the next walk needs to take over its outer frames. One walk uses it at a time.
class Trace {
 public:
  /// Innermost first. If the walk was allowed to, an entry may be a recursion run that stands for many frames.
  [[nodiscard]] std::span<const CodeAddress> frames() const noexcept { return {pcs_.back() - depth_, depth_}; }
  /// Each frame's stack pointer. Its variables lie between that and the next frame's.
  [[nodiscard]] std::span<const std::uintptr_t> stack_pointers() const noexcept {
    return {sps_.back() - depth_, depth_};
  }
  /// How many of the outermost entries the walk before had too.
  [[nodiscard]] std::size_t kept() const noexcept { return kept_; }
  [[nodiscard]] bool has_recursion_runs() const noexcept { return in_runs_ != 0; }
  /// How many frames all the entries stand for, and the kept ones.
  [[nodiscard]] std::size_t expanded_depth() const noexcept { return depth_ + in_runs_; }
  [[nodiscard]] std::size_t expanded_kept() const noexcept { return kept_ + kept_in_runs_; }
  [[nodiscard]] bool has_unloadable_modules() const noexcept { return modules_.count != 0; }
  [[nodiscard]] format::WalkEnd end() const noexcept { return end_; }

  /// Whether `count` listed frames, from `first` outwards, lie in `stack` and have their return addresses there still.
  [[nodiscard]] bool still_holds(std::size_t first, std::size_t count, os::AddressRange stack) const noexcept {
    for (std::size_t place = depth_ - first; count > 0; --count, --place) {
      const std::uintptr_t sp = *(sps_.back() - place);
      const ReturnSlot slot = ReturnSlot::is_fixed ? ReturnSlot(0) : *(pc_slots_.back() - place);
      if (!stack.contains(sp + slot.offset(), 8) || peek_pc(sp, slot) != (pcs_.back() - place)->bits) return false;
    }
    return true;
  }

  /// Makes the next walk keep nothing.
  void forget() noexcept { depth_ = reusable_ = kept_ = in_runs_ = kept_in_runs_ = dependency_count_ = 0; }

 private:
  friend class FastPath;

  /// A word other than a return address on which a step depended: a saved frame pointer, or a realigned frame's CFA.
  struct Dependency {
    std::uintptr_t slot;  ///< 0 if the value was in the register when the walk began.
    std::uintptr_t value;
    std::uintptr_t sp;  ///< Of the frame that was stepped from.
  };

  std::size_t depth_ = 0;
  /// How many of the outermost frames lead to the root by compact rules alone.
  std::size_t reusable_ = 0;
  std::size_t kept_ = 0;
  /// The frames that recursion runs add to `depth_` and to `kept_`.
  std::size_t in_runs_ = 0;
  std::size_t kept_in_runs_ = 0;
  std::size_t dependency_count_ = 0;
  format::WalkEnd end_ = format::WalkEnd::root;
  UnloadableModules modules_;
  TwoEndedBuffer<CodeAddress, 400> pcs_;
  TwoEndedBuffer<std::uintptr_t, 400> sps_;
  TwoEndedBuffer<Dependency, 200> dependencies_;
  /// Unused where every frame has the same.
  TwoEndedBuffer<ReturnSlot, ReturnSlot::is_fixed ? 1 : 400> pc_slots_;
};

}  // namespace profrt::unwind
